phost_add_library(thread-capture procfs)
