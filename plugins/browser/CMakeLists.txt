pkg_check_modules(BROWSER REQUIRED IMPORTED_TARGET ncursesw)
phost_add_plugin(browser PkgConfig::BROWSER procfs)
