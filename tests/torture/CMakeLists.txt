# Clients of mempin.h alone.
foreach(name cycles threads)
  add_executable(torture_${name} ${name}.c)
  target_link_libraries(torture_${name} PRIVATE mempin::mempin Threads::Threads)
  set_target_properties(torture_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

# Check programs, which only the torture suite builds.
add_custom_target(torture_mishaps)
function(add_mishap name)
  add_executable(torture_${name} EXCLUDE_FROM_ALL ${name}.c)
  target_link_libraries(torture_${name} PRIVATE ${ARGN} test_support mempin_objects)
  set_target_properties(torture_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_dependencies(torture_mishaps torture_${name})
endfunction()

add_library(rig_disk OBJECT EXCLUDE_FROM_ALL rig/disk.c)
target_link_libraries(rig_disk PRIVATE test_support)
foreach(function fdatasync fsync ftruncate64 open64 pwrite64 unlink)
  target_link_options(rig_disk INTERFACE LINKER:--wrap=${function})
endforeach()

add_library(rig_trials OBJECT EXCLUDE_FROM_ALL
  rig/heap.c rig/scenes.c rig/service.c rig/stage.c rig/trial.c)
target_link_libraries(rig_trials PRIVATE test_support)
target_link_options(rig_trials INTERFACE LINKER:--wrap=clock_gettime LINKER:--wrap=pthread_create)

add_mishap(allocations rig_disk rig_trials)
add_mishap(crashes rig_disk)
add_mishap(disk rig_disk rig_trials)
add_mishap(migration rig_disk)
target_compile_definitions(torture_migration PRIVATE
  FORMAT_1="${PROJECT_SOURCE_DIR}/tests/compat/format-1/memory.db")
