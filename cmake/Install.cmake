# Every installed file finds the others by a relative path, so the tree can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS mempin EXPORT mempin INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS mempin_program)
if(APPLE)
  file(CREATE_LINK libmempin.so.0 ${PROJECT_BINARY_DIR}/libmempin.dylib SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/libmempin.dylib TYPE LIB)
endif()
install(FILES core/include/mempin.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/mempin)
install(EXPORT mempin NAMESPACE mempin:: FILE mempin-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(mempin-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/mempin-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/mempin.pc.in mempin.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/mempin.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
