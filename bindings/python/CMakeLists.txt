# Makes the package `_mempin`: the library, its header for cffi, the program and the SWIG extension.
set(folder ${PROJECT_BINARY_DIR}/python/_mempin)
set(header ${PROJECT_SOURCE_DIR}/core/include/mempin.h)
set(destination DESTINATION _mempin COMPONENT python EXCLUDE_FROM_ALL)

file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK ../../libmempin.so.0 ${folder}/libmempin.so.0 SYMBOLIC)
configure_file(${header} ${folder} COPYONLY)
install(FILES $<TARGET_FILE:mempin> RENAME libmempin.so.0 ${destination})
install(FILES ${header} ${destination})

if(MEMPIN_PROGRAM)
  file(CREATE_LINK ../../mempin ${folder}/mempin SYMBOLIC)
  install(PROGRAMS $<TARGET_FILE:mempin_program> ${destination})
endif()

# PyPy and free-threaded CPython have no stable ABI, and use cffi alone.
if(SKBUILD AND NOT SKBUILD_SABI_COMPONENT)
  return()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
if(NOT Python_Development.Module_FOUND)
  message(FATAL_ERROR "mempin needs Python's headers. On Debian: apt-get install python3-dev")
endif()
find_package(SWIG 4.5 REQUIRED)

set(interface ${PROJECT_SOURCE_DIR}/swig/mempin.i)
add_custom_command(OUTPUT swig.c DEPENDS ${interface} ${header} VERBATIM
  COMMAND ${SWIG_EXECUTABLE} -python -Werror -module swig -I${PROJECT_SOURCE_DIR}/core/include
          -o swig.c ${interface})

add_library(mempin_python MODULE swig.c)
target_include_directories(mempin_python SYSTEM PRIVATE ${Python_INCLUDE_DIRS})
target_compile_definitions(mempin_python PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(mempin_python PRIVATE mempin::mempin)
mempin_extension(mempin_python)
# Generated code is spared the project's warnings, but may call nothing outside the stable ABI.
set_target_properties(mempin_python PROPERTIES
  COMPILE_OPTIONS -Werror=implicit-function-declaration
  OUTPUT_NAME _swig PREFIX "" SUFFIX ".abi3.so" LIBRARY_OUTPUT_DIRECTORY ${folder}
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${MEMPIN_ORIGIN})
install(TARGETS mempin_python LIBRARY ${destination})
