pkg_check_modules(ELF_OBJECT REQUIRED IMPORTED_TARGET libdeflate libdw libelf)
phost_add_library(elf-object PkgConfig::ELF_OBJECT fmt::fmt procfs)
