pkg_check_modules(ANNOTATE REQUIRED IMPORTED_TARGET capstone)
phost_add_plugin(annotate elf-object PkgConfig::ANNOTATE)
