phost_add_plugin(export-timeline export-kit fmt::fmt)
