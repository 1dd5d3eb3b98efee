phost_add_tests(annotate)
add_dependencies(test-annotate annotate symbols)
