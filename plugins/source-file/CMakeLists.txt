pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
phost_add_plugin(source-file elf-object perf-records procfs tracepoint-format PkgConfig::zstd fmt::fmt)
