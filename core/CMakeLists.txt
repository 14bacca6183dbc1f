file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c json/*.c)

# The library's code with its internals in reach, for the library itself and for unit tests.
add_library(mempin_objects OBJECT ${sources})
target_include_directories(mempin_objects PUBLIC include src .)
# Nothing reads errno after a square root, and each would otherwise cost a branch.
target_compile_options(mempin_objects PRIVATE -fno-math-errno)
target_compile_definitions(mempin_objects PRIVATE MP_VERSION="${PROJECT_VERSION}")
target_link_libraries(mempin_objects
  PUBLIC deps::csv deps::curl deps::jansson deps::sodium deps::sqlite deps::stemmer deps::utf8proc
         Threads::Threads m)

add_library(mempin SHARED)
add_library(mempin::mempin ALIAS mempin)
target_link_libraries(mempin PRIVATE mempin_objects)
target_include_directories(mempin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
mempin_export(mempin "mempin_*" ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
mempin_stay_loaded(mempin)

if(APPLE)
  # The loader takes any name, so the packages need to know only one.
  set_target_properties(mempin PROPERTIES SUFFIX .so.0)
else()
  set_target_properties(mempin PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
