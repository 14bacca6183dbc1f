# Clients of mempin.h alone.
foreach(name cycles threads)
  add_executable(torture_${name} ${name}.c)
  target_link_libraries(torture_${name} PRIVATE mempin::mempin Threads::Threads)
  set_target_properties(torture_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

add_executable(torture_allocations EXCLUDE_FROM_ALL
  allocations.c rig/heap.c rig/scenes.c rig/service.c rig/stage.c rig/trial.c)
target_link_libraries(torture_allocations PRIVATE test_support mempin_objects)
target_link_options(torture_allocations PRIVATE
  -Wl,--wrap=clock_gettime,--wrap=pthread_create,--wrap=fsync,--wrap=fdatasync)
set_target_properties(torture_allocations PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
