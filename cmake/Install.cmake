# The installed tree, apart from the plugins. Its layout is fixed, because the program finds its
# plugins, and the SDK its headers, relative to itself.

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

# Man pages and completion, which phost writes itself.
set(PHOST_NATIVE_PROGRAM "" CACHE FILEPATH
  "When cross-compiling: a phost of this version that runs here, to write the man pages")
if(PHOST_NATIVE_PROGRAM)
  set(writer ${PHOST_NATIVE_PROGRAM})
elseif(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
  set(writer phost)
else()
  message(WARNING "There will be no man pages or completion. "
    "Set CMAKE_CROSSCOMPILING_EMULATOR or PHOST_NATIVE_PROGRAM to get them.")
  return()
endif()
add_custom_command(OUTPUT share/man/man1/phost.1
  COMMAND ${CMAKE_COMMAND} -E rm -rf share
  COMMAND ${writer} help --generate share
  DEPENDS phost)
add_custom_target(phost-manual ALL DEPENDS share/man/man1/phost.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
