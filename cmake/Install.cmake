# The installed tree, apart from the plugins and man pages. Its layout is fixed, because the
# program finds its plugins, and the SDK its headers, relative to itself.

install(TARGETS phost RUNTIME DESTINATION bin)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/phost)
install(DIRECTORY docs examples DESTINATION share/doc/phost)

# The SDK.
include(CMakePackageConfigHelpers)
configure_file(kernel-api/phost.pc.in phost.pc @ONLY)
configure_file(kernel-api/phostConfig.cmake.in sdk/phostConfig.cmake @ONLY)
write_basic_package_version_file(sdk/phostConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY kernel-api/include/phost DESTINATION include)
install(FILES kernel-api/plugin.map DESTINATION share/phost)
install(FILES ${PROJECT_BINARY_DIR}/phost.pc DESTINATION lib/pkgconfig)
install(DIRECTORY ${PROJECT_BINARY_DIR}/sdk/ DESTINATION lib/cmake/phost)
