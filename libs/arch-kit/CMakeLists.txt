phost_add_library(arch-kit)
