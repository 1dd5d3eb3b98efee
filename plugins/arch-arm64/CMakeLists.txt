phost_add_plugin(arch-arm64 arch-kit)
