phost_add_plugin(source-ftrace procfs tracepoint-format fmt::fmt)
