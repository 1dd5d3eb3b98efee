phost_add_tests(export-timeline)
add_dependencies(test-export-timeline export-timeline)
