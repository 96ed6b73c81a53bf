include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/sinter)
configure_package_config_file(cmake/sinter-config.cmake.in sinter-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(sinter-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/sinter TYPE INCLUDE)
foreach(component sinter image eigen mpi)
  if(TARGET sinter::${component})
    install(EXPORT sinter-${component}-targets NAMESPACE sinter:: DESTINATION ${package_folder})
  endif()
endforeach()
install(FILES ${PROJECT_BINARY_DIR}/sinter-config.cmake ${PROJECT_BINARY_DIR}/sinter-config-version.cmake
        DESTINATION ${package_folder})
