phost_add_tests(source-perf)
add_dependencies(test-source-perf phost-plugins)
