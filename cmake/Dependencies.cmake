find_package(Threads REQUIRED)

# Defines the target deps::<name>, or stops with the package to install.
function(mempin_dependency name header library debian_package)
  find_path(MEMPIN_${name}_INCLUDE ${header})
  find_library(MEMPIN_${name}_LIBRARY ${library})
  if(NOT MEMPIN_${name}_INCLUDE OR NOT MEMPIN_${name}_LIBRARY)
    message(FATAL_ERROR "mempin needs ${name}. On Debian: apt-get install ${debian_package}")
  endif()
  add_library(deps::${name} UNKNOWN IMPORTED)
  set_target_properties(deps::${name} PROPERTIES
    IMPORTED_LOCATION ${MEMPIN_${name}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${MEMPIN_${name}_INCLUDE})
endfunction()

mempin_dependency(curl curl/curl.h curl libcurl4-openssl-dev)
mempin_dependency(jansson jansson.h jansson libjansson-dev)
mempin_dependency(sodium sodium.h sodium libsodium-dev)
mempin_dependency(stemmer libstemmer.h stemmer libstemmer-dev)
mempin_dependency(utf8proc utf8proc.h utf8proc libutf8proc-dev)

# The archive, never the shared library: mempin changes how its copy of SQLite locks files.
mempin_dependency(sqlite sqlite3.h libsqlite3.a libsqlite3-dev)
target_link_libraries(deps::sqlite INTERFACE Threads::Threads m ${CMAKE_DL_LIBS})
