phost_add_plugin(counters-bpf)
phost_add_bpf_programs(counters-bpf cgroups phost_cgroups)
