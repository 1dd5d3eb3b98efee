phost_add_tests(cli-self-tests)
add_dependencies(test-cli-self-tests phost phost-plugins)
