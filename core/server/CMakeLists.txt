file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ../json/*.c)

set(web ${CMAKE_CURRENT_SOURCE_DIR}/page/web)
set(embed ${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
file(GLOB web_files CONFIGURE_DEPENDS ${web}/*)
add_custom_command(OUTPUT page_files.c DEPENDS ${embed} ${web_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${web} -DOUTPUT=page_files.c -P ${embed})

add_library(mempin_server OBJECT ${sources} page_files.c)
target_include_directories(mempin_server PUBLIC ..)
target_link_libraries(mempin_server PUBLIC mempin::mempin deps::jansson deps::microhttpd deps::sodium m
                      ${CMAKE_DL_LIBS})
