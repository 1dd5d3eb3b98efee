phost_add_plugin(arch-s390x arch-kit)
