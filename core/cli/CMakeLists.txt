file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)

# It links the shared library and is not given core/src, so it can use nothing but mempin.h.
add_executable(mempin_program ${sources})
target_link_libraries(mempin_program PRIVATE mempin_server deps::utf8proc)
set_source_files_properties(main.c PROPERTIES
  COMPILE_DEFINITIONS SURFACE_VERSION="${MEMPIN_SURFACE_VERSION}")

# One search path serves the build folder and an installed tree. Left to rewrite it on install,
# CMake would pad it with an empty entry, which the loader reads as the working folder.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(mempin_program PROPERTIES
  OUTPUT_NAME mempin
  BUILD_WITH_INSTALL_RPATH ON
  INSTALL_RPATH "${MEMPIN_ORIGIN};${MEMPIN_ORIGIN}/${bin_to_lib}")
