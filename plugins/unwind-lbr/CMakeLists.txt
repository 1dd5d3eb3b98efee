phost_add_plugin(unwind-lbr frame-rules)
