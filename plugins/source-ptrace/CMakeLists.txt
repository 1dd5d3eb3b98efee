phost_add_plugin(source-ptrace thread-capture)
