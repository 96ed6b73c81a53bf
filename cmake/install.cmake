# The libraries, with files for CMake and pkg-config that still hold when the prefix is moved.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sinter)
configure_package_config_file(cmake/sinter-config.cmake.in sinter-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(sinter-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/sinter-config.cmake ${PROJECT_BINARY_DIR}/sinter-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY include/sinter TYPE INCLUDE)

file(RELATIVE_PATH to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(APPEND sinter_private_libraries -lfmt -pthread)
set(sinter_requires OpenCL)

foreach(component IN LISTS components)
  get_target_property(target sinter::${component} ALIASED_TARGET)
  install(TARGETS ${target} EXPORT sinter-${component}-targets)
  install(EXPORT sinter-${component}-targets NAMESPACE sinter:: DESTINATION ${package_folder})
  if(component STREQUAL "eigen")
    continue() # it is only a header
  endif()

  string(REPLACE "_" "-" module ${target})
  list(JOIN ${component}_private_libraries " " private)
  if(BUILD_SHARED_LIBS)
    set(private "\nLibs.private: ${private}")
  endif()
  set(requires sinter)
  if(DEFINED ${component}_requires)
    set(requires ${${component}_requires})
  endif()
  configure_file(cmake/sinter.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
