phost_add_tests(source-ftrace)
add_dependencies(test-source-ftrace source-ftrace)
