phost_add_plugin(source-ptrace procfs)
