# Built on request, by clang, with fuzzer-no-link among the sanitizers.

# An archive, so that support/driver.c takes the place of core/src/api, its threads and libcurl.
add_library(fuzz_core STATIC EXCLUDE_FROM_ALL
  $<TARGET_OBJECTS:mempin_objects> $<TARGET_OBJECTS:mempin_server>)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(fuzz_support OBJECT EXCLUDE_FROM_ALL ${support_sources})
target_include_directories(fuzz_support PUBLIC . ../../core ../../core/include ../../core/src)
target_link_libraries(fuzz_support PUBLIC fuzz_core deps::jansson deps::microhttpd deps::sodium
  deps::sqlite deps::stemmer deps::utf8proc)
foreach(function clock_ms mp_time_monotonic mp_time_now randombytes_buf time)
  target_link_options(fuzz_support INTERFACE LINKER:--wrap=${function})
endforeach()

add_custom_target(fuzz_targets)
file(GLOB targets CONFIGURE_DEPENDS *.c)
foreach(source ${targets})
  get_filename_component(name ${source} NAME_WE)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(fuzz_${name} PRIVATE fuzz_support -fsanitize=fuzzer)
  add_dependencies(fuzz_targets fuzz_${name})
endforeach()
target_link_libraries(fuzz_http PRIVATE microhttpd)
