file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# Only libmicrohttpd's header is needed to build: `mempin serve` loads the library as it starts.
find_path(MEMPIN_microhttpd_INCLUDE microhttpd.h)
if(NOT MEMPIN_microhttpd_INCLUDE)
  message(FATAL_ERROR "mempin needs libmicrohttpd. On Debian: apt-get install libmicrohttpd-dev")
endif()

set(web ${CMAKE_CURRENT_SOURCE_DIR}/page/web)
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
file(GLOB web_files CONFIGURE_DEPENDS ${web}/*)
add_custom_command(OUTPUT page_files.c DEPENDS ${embed} ${web_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${web} -DOUTPUT=page_files.c -P ${embed})

add_library(mempin_server OBJECT ${sources} page_files.c)
target_include_directories(mempin_server PUBLIC ..)
target_include_directories(mempin_server SYSTEM PRIVATE ${MEMPIN_microhttpd_INCLUDE})
target_link_libraries(mempin_server PUBLIC mempin::mempin deps::jansson deps::sodium ${CMAKE_DL_LIBS})
