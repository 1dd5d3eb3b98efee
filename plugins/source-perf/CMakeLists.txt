phost_add_plugin(source-perf perf-records procfs tracepoint-format fmt::fmt)
