pkg_check_modules(PROBE REQUIRED IMPORTED_TARGET libbpf)
phost_add_plugin(probe debug-info PkgConfig::PROBE)
