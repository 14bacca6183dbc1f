file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)

# The library's code with its internals in reach, for the library itself and for unit tests.
add_library(mempin_objects OBJECT ${sources})
target_include_directories(mempin_objects PUBLIC include src)
target_compile_definitions(mempin_objects PRIVATE MP_VERSION="${PROJECT_VERSION}")
target_link_libraries(mempin_objects
  PUBLIC deps::curl deps::jansson deps::sodium deps::sqlite deps::stemmer deps::utf8proc
         Threads::Threads m)

add_library(mempin SHARED)
add_library(mempin::mempin ALIAS mempin)
target_link_libraries(mempin PRIVATE mempin_objects)
target_include_directories(mempin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(mempin PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# nodelete: a Node worker that ends would otherwise unload the code under the library's threads.
target_link_options(mempin PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-z,nodelete)
