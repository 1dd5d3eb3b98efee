phost_add_plugin(source-bpf thread-capture)
phost_add_bpf_programs(source-bpf programs phost_bpf)
