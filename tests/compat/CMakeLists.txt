add_executable(compat_tables tables.c)
target_include_directories(compat_tables PRIVATE ${PROJECT_SOURCE_DIR}/core/src)
target_link_libraries(compat_tables PRIVATE mempin_server)
set_target_properties(compat_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
