# Man pages and completion, which phost writes itself once it is linked.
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
set(share ${PROJECT_BINARY_DIR}/share)
add_custom_command(TARGET phost POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${share}
  COMMAND ${writer} help --generate ${share})
install(DIRECTORY ${share}/ DESTINATION share)
