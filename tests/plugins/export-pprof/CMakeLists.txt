phost_add_tests(export-pprof)
add_dependencies(test-export-pprof export-pprof)
