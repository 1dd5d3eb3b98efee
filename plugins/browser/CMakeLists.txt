pkg_check_modules(BROWSER REQUIRED IMPORTED_TARGET ncursesw)
phost_add_plugin(browser PkgConfig::BROWSER procfs)
set_target_properties(browser PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
