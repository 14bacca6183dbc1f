find_package(PkgConfig REQUIRED)
pkg_check_modules(check REQUIRED IMPORTED_TARGET check)

# Check's assertion macros convert between integer types.
add_compile_options(-Wno-conversion)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC mempin_objects PkgConfig::check)

# Each file in core/ is one program, which defines test_suite().
file(GLOB suites CONFIGURE_DEPENDS core/*.c)
foreach(source ${suites})
  get_filename_component(name ${source} NAME_WE)
  add_executable(test_${name} ${source})
  target_link_libraries(test_${name} PRIVATE test_support mempin_objects)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND test_${name})
endforeach()

# A build from source links the system's SQLite, which may have the race that this test forces.
# The whole archive comes first, so that nothing is taken from the other.
find_library(MEMPIN_SYSTEM_SQLITE libsqlite3.a REQUIRED)
add_executable(test_wal_reset_system core/wal_reset.c)
target_link_libraries(test_wal_reset_system PRIVATE
  -Wl,--whole-archive ${MEMPIN_SYSTEM_SQLITE} -Wl,--no-whole-archive test_support mempin_objects)
set_target_properties(test_wal_reset_system PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME wal_reset_system COMMAND test_wal_reset_system)

add_library(test_encoder MODULE meaning/encoder.c)
target_link_libraries(test_encoder PRIVATE mempin_objects)
set_target_properties(test_encoder PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_subdirectory(compat)
add_subdirectory(fuzz)
add_subdirectory(net)
add_subdirectory(torture)

# Never built here: it tells clang-tidy how to read the WebAssembly driver.
file(GLOB wasm_sources CONFIGURE_DEPENDS ../core/wasm/*.c)
add_library(wasm_driver OBJECT EXCLUDE_FROM_ALL ${wasm_sources})
target_link_libraries(wasm_driver PRIVATE mempin_objects)
