phost_add_tests(metrics)
add_dependencies(test-metrics metrics source-perf)
