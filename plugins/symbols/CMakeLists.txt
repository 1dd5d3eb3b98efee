phost_add_plugin(symbols debug-info)
