phost_add_tests(cli-self-tests arch-kit)
add_dependencies(test-cli-self-tests phost phost-plugins)
