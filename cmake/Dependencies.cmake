find_package(Threads REQUIRED)

set(missing_names "")
set(missing_packages "")
if(MEMPIN_STANDALONE)
  set(only_there PATHS ${MEMPIN_STANDALONE} PATH_SUFFIXES include lib NO_DEFAULT_PATH)
endif()

# Defines the target deps::<name>, or notes the package to install. One with no `library` is loaded
# when it is needed, so a build takes only its header.
macro(mempin_dependency name header library debian_package)
  add_library(deps::${name} INTERFACE IMPORTED)
  find_path(MEMPIN_${name}_INCLUDE ${header} ${only_there})
  if(NOT "${library}" STREQUAL "")
    find_library(MEMPIN_${name}_LIBRARY ${library} ${only_there})
  endif()
  if(MEMPIN_${name}_INCLUDE AND (MEMPIN_${name}_LIBRARY OR "${library}" STREQUAL ""))
    target_include_directories(deps::${name} INTERFACE ${MEMPIN_${name}_INCLUDE})
    target_link_libraries(deps::${name} INTERFACE ${MEMPIN_${name}_LIBRARY})
  else()
    list(APPEND missing_names ${name})
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

mempin_dependency(csv csv.h "" libcsv-dev)
mempin_dependency(jansson jansson.h jansson libjansson-dev)
mempin_dependency(sodium sodium.h sodium libsodium-dev)
mempin_dependency(stemmer libstemmer.h stemmer libstemmer-dev)
mempin_dependency(utf8proc utf8proc.h utf8proc libutf8proc-dev)

# The archive, never the shared library: mempin changes how its copy of SQLite locks files.
if(MEMPIN_SQLITE)
  set(MEMPIN_sqlite_INCLUDE ${MEMPIN_SQLITE}/include)
  set(MEMPIN_sqlite_LIBRARY ${MEMPIN_SQLITE}/lib/libsqlite3.a)
endif()
mempin_dependency(sqlite sqlite3.h libsqlite3.a libsqlite3-dev)
target_link_libraries(deps::sqlite INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})

if(MEMPIN_STANDALONE AND EXISTS ${MEMPIN_STANDALONE}/lib/libcurl.a)
  mempin_dependency(curl curl/curl.h curl libcurl4-openssl-dev)
  target_compile_definitions(deps::curl INTERFACE MP_LINKED_CURL CURL_STATICLIB)
  foreach(archive ssl crypto z)
    target_link_libraries(deps::curl INTERFACE ${MEMPIN_STANDALONE}/lib/lib${archive}.a)
  endforeach()
else()
  mempin_dependency(curl curl/curl.h "" libcurl4-openssl-dev)
endif()

if(MEMPIN_PROGRAM)
  mempin_dependency(microhttpd microhttpd.h "" libmicrohttpd-dev)
endif()

if(missing_names)
  list(JOIN missing_names ", " missing_names)
  list(JOIN missing_packages " " missing_packages)
  # The leading space keeps CMake from folding the command.
  message(FATAL_ERROR " mempin needs ${missing_names}. On Debian or Ubuntu:\n"
                      "   apt-get install ${missing_packages}")
endif()
