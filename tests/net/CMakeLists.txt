# The programs that these tests talk to.
foreach(name host send)
  add_executable(net_${name} ${name}.c)
  target_link_libraries(net_${name} PRIVATE mempin_objects)
  set_target_properties(net_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
