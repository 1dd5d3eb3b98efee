phost_add_tests(cli-snapshots)
add_dependencies(test-cli-snapshots phost phost-plugins)
