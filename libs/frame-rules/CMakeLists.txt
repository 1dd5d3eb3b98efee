phost_add_library(frame-rules elf-object)
