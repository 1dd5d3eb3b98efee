phost_add_tests(export-flamegraph)
add_dependencies(test-export-flamegraph export-flamegraph)
