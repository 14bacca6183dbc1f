# Clients of mempin.h alone.
foreach(name cycles threads)
  add_executable(torture_${name} ${name}.c)
  target_link_libraries(torture_${name} PRIVATE mempin::mempin Threads::Threads)
  set_target_properties(torture_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
