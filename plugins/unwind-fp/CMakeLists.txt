phost_add_plugin(unwind-fp frame-rules)
