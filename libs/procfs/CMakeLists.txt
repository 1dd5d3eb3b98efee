phost_add_library(procfs)
