phost_add_tests(cli-stacks)
add_dependencies(test-cli-stacks phost phost-plugins)
