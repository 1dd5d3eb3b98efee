phost_add_tests(export-folded)
add_dependencies(test-export-folded export-folded)
