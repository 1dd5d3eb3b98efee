/* The members of kernel structures that the programs read. The loader finds their offsets in one
 * pass over the kernel's BTF, which is quicker than CO-RE's pass for each type, and lets the same
 * object load on a kernel that has no BTF. */
#ifndef PHOST_KERNEL_FIELDS_H
#define PHOST_KERNEL_FIELDS_H

#include <stdint.h>

/* REQUIRED or OPTIONAL(structure, member). An optional member depends on the kernel's options. */
#define KERNEL_FIELDS(REQUIRED, OPTIONAL)   \
  REQUIRED(task_struct, comm)               \
  REQUIRED(task_struct, files)              \
  REQUIRED(task_struct, fs)                 \
  REQUIRED(task_struct, mm)                 \
  REQUIRED(task_struct, signal)             \
  REQUIRED(task_struct, pending)            \
  REQUIRED(task_struct, thread_pid)         \
  REQUIRED(task_struct, group_leader)       \
  REQUIRED(task_struct, exit_code)          \
  REQUIRED(task_struct, flags)              \
  REQUIRED(task_struct, clear_child_tid)    \
  REQUIRED(task_struct, sas_ss_sp)          \
  REQUIRED(task_struct, sas_ss_size)        \
  OPTIONAL(task_struct, utask)              \
  OPTIONAL(task_struct, thread)             \
  OPTIONAL(thread_struct, fsbase)           \
  OPTIONAL(thread_info, status)             \
  REQUIRED(mm_struct, start_stack)          \
  REQUIRED(mm_struct, task_size)            \
  REQUIRED(signal_struct, live)             \
  REQUIRED(signal_struct, group_exit_code)  \
  REQUIRED(signal_struct, shared_pending)   \
  REQUIRED(sigqueue, info)                  \
  REQUIRED(pid, level)                      \
  REQUIRED(pid, numbers)                    \
  OPTIONAL(pid_namespace, ns)               \
  REQUIRED(ns_common, inum)                 \
  REQUIRED(ns_common, ops)                  \
  REQUIRED(proc_ns_operations, name)        \
  REQUIRED(files_struct, fdt)               \
  REQUIRED(fdtable, max_fds)                \
  REQUIRED(fdtable, fd)                     \
  REQUIRED(fs_struct, root)                 \
  REQUIRED(file, f_path)                    \
  REQUIRED(file, f_inode)                   \
  REQUIRED(file, private_data)              \
  REQUIRED(inode, i_ino)                    \
  REQUIRED(inode, i_sb)                     \
  REQUIRED(inode, i_private)                \
  REQUIRED(super_block, s_magic)            \
  REQUIRED(dentry, d_hash)                  \
  REQUIRED(dentry, d_parent)                \
  REQUIRED(dentry, d_name)                  \
  OPTIONAL(dentry, d_shortname)             \
  REQUIRED(qstr, len)                       \
  REQUIRED(qstr, name)                      \
  REQUIRED(mount, mnt_parent)               \
  REQUIRED(mount, mnt_mountpoint)           \
  REQUIRED(mount, mnt)                      \
  REQUIRED(vfsmount, mnt_root)              \
  REQUIRED(socket, type)                    \
  REQUIRED(socket, sk)                      \
  REQUIRED(socket, file)                    \
  REQUIRED(sock, sk_protocol)               \
  REQUIRED(sock, sk_socket)                 \
  REQUIRED(sock_common, skc_family)         \
  REQUIRED(sock_common, skc_num)            \
  REQUIRED(sock_common, skc_dport)          \
  REQUIRED(sock_common, skc_rcv_saddr)      \
  REQUIRED(sock_common, skc_daddr)          \
  OPTIONAL(sock_common, skc_v6_rcv_saddr)   \
  OPTIONAL(sock_common, skc_v6_daddr)       \
  OPTIONAL(unix_sock, addr)                 \
  OPTIONAL(unix_sock, peer)                 \
  OPTIONAL(unix_address, len)               \
  OPTIONAL(unix_address, name)              \
  OPTIONAL(uprobe_task, return_instances)   \
  OPTIONAL(return_instance, stack)          \
  OPTIONAL(return_instance, orig_ret_vaddr) \
  OPTIONAL(return_instance, chained)        \
  OPTIONAL(return_instance, next)           \
  REQUIRED(bpf_perf_event_data_kern, data)  \
  REQUIRED(bpf_perf_event_data_kern, event) \
  REQUIRED(perf_event, parent)              \
  REQUIRED(perf_event, hw)                  \
  REQUIRED(hw_perf_event, interrupts)       \
  REQUIRED(perf_event, bpf_cookie)          \
  REQUIRED(perf_sample_data, period)        \
  REQUIRED(perf_sample_data, addr)

/* Byte offsets. A missing optional member has 0, which none of them has where it exists. */
struct kernel_fields {
#define KERNEL_FIELD_OFFSET(structure, member) uint32_t structure##__##member;
  KERNEL_FIELDS(KERNEL_FIELD_OFFSET, KERNEL_FIELD_OFFSET)
#undef KERNEL_FIELD_OFFSET
};

/* BTF ids for bpf_rdonly_cast. All are 0 before Linux 6.2, which lacks it. */
struct kernel_casts {
  uint32_t function;
  uint32_t dentry;
  uint32_t mount;
  uint32_t path;
  uint32_t pt_regs;
};

/* The helper number that stands for bpf_rdonly_cast in the object, until the loader puts that in
 * its place. Leaving it to libbpf would have the kernel's BTF read a second time. */
#define CAST_PLACEHOLDER 0x7ca57ca5

#endif
