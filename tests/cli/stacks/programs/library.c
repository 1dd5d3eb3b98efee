void in_library(void (*callback)(void)) { callback(); }
