enable_language(CXX)

# Both sets of headers are npm packages, so building downloads nothing.
set(node_modules ${PROJECT_SOURCE_DIR}/node_modules)
if(NOT EXISTS ${node_modules}/node-addon-api/napi.h)
  message(FATAL_ERROR "The Node addon needs its headers: run `npm ci --ignore-scripts` first")
endif()

add_library(mempin_node MODULE addon/addon.cc)
target_include_directories(mempin_node SYSTEM PRIVATE
  ${node_modules}/node-addon-api ${node_modules}/node-api-headers/include)
# SWALLOW: a worker that is being terminated cannot throw, which would otherwise abort the process.
target_compile_definitions(mempin_node PRIVATE
  NAPI_VERSION=8 NAPI_DISABLE_CPP_EXCEPTIONS NODE_API_SWALLOW_UNTHROWABLE_EXCEPTIONS)
target_link_libraries(mempin_node PRIVATE mempin::mempin)
mempin_extension(mempin_node)
mempin_stay_loaded(mempin_node)
set_target_properties(mempin_node PROPERTIES
  OUTPUT_NAME mempin PREFIX "" SUFFIX ".node"
  CXX_STANDARD 17 CXX_EXTENSIONS OFF CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${MEMPIN_ORIGIN})
