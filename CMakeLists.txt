cmake_minimum_required(VERSION 3.22)

# Every package's version, and the Mnemoverse tools that it matches. scripts/version changes them.
project(mempin VERSION 0.2.0 DESCRIPTION "Long-term memory for AI agents" LANGUAGES C)
set(MEMPIN_SURFACE_VERSION 0.15.0)

option(MEMPIN_PROGRAM "Build the mempin program" ON)
option(MEMPIN_NODE "Build the Node addon" OFF)
option(MEMPIN_PYTHON "Build the Python extension" OFF)
option(MEMPIN_RUBY "Build the Ruby extension" OFF)
option(MEMPIN_TESTS "Build the C tests" OFF)
option(MEMPIN_WERROR "Treat warnings as errors" OFF)
set(MEMPIN_STANDALONE "" CACHE PATH "A folder of archives to link, in place of the system's libraries")
set(MEMPIN_SQLITE "" CACHE PATH "A folder with include/sqlite3.h and lib/libsqlite3.a, in place of the system's")
set(MEMPIN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wvla -Wformat=2 -Wno-format-nonliteral
                    $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes>
                    $<$<BOOL:${MEMPIN_WERROR}>:-Werror>)
if(MEMPIN_SANITIZE)
  add_compile_options(-fsanitize=${MEMPIN_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MEMPIN_SANITIZE})
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Linking.cmake)
add_subdirectory(core)

if(MEMPIN_PROGRAM)
  add_subdirectory(core/server)
  add_subdirectory(core/cli)
  include(cmake/Install.cmake)
endif()

if(MEMPIN_NODE)
  add_subdirectory(bindings/node)
endif()

if(MEMPIN_RUBY)
  add_subdirectory(bindings/ruby)
endif()

if(MEMPIN_PYTHON)
  add_subdirectory(bindings/python)
endif()

if(MEMPIN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(conformance)
elseif(MEMPIN_STANDALONE)
  add_subdirectory(tests/net EXCLUDE_FROM_ALL)
endif()
