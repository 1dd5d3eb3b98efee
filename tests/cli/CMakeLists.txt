phost_add_each_folder(.)
