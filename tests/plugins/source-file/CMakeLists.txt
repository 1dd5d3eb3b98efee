pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
phost_add_tests(source-file PkgConfig::zstd fmt::fmt)
add_dependencies(test-source-file source-file arch-x86)
