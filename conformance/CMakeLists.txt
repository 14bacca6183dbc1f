add_executable(conformance_adapter adapters/adapter.c)
target_link_libraries(conformance_adapter PRIVATE mempin::mempin deps::jansson)
