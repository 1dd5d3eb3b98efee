add_library(phost-api INTERFACE)
target_include_directories(phost-api INTERFACE include)
