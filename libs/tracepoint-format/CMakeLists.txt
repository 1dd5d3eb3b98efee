pkg_check_modules(traceevent REQUIRED IMPORTED_TARGET GLOBAL libtraceevent)
phost_add_library(tracepoint-format PkgConfig::traceevent)
