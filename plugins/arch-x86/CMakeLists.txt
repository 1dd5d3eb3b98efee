phost_add_plugin(arch-x86)
