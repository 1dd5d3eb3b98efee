phost_add_plugin(export-folded export-kit)
