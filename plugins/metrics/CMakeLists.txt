find_package(Poco REQUIRED COMPONENTS Foundation JSON)
phost_add_plugin(metrics procfs Poco::JSON fmt::fmt)
