phost_add_tests(abi)
add_dependencies(test-abi phost phost-plugins)
