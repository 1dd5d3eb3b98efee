phost_add_library(perf-records)
