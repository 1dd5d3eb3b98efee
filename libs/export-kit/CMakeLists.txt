phost_add_library(export-kit)
