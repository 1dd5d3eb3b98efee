/* What a descriptor refers to. It is read from the kernel's own tables at each call, so it is right
 * whatever dup, fork, exec or rename came before, and whether or not those were traced. */
#ifndef PHOST_BPF_DESCRIPTORS_H
#define PHOST_BPF_DESCRIPTORS_H

#include <linux/magic.h>

#include "scratch.h"

#define PID_FS_MAGIC_NUMBER 0x50494446
#define MAX_PATH_STEPS 128
#define DELETED " (deleted)"

enum { FAMILY_UNIX = 1, FAMILY_INET = 2, FAMILY_INET6 = 10 };

/* Views of the walk's place, for LOAD. */
static __always_inline const char* mount_of(struct path_walk* walk) {
  return view_of(walk->mount - OFFSET(mount, mnt), config.casts.mount, walk->mount_head,
                 OFFSET(mount, mnt) + OFFSET(vfsmount, mnt_root) + 8);
}

static __always_inline const char* dentry_of(struct path_walk* walk) {
  return view_of(walk->dentry, config.casts.dentry, walk->dentry_head,
                 OFFSET(dentry, d_name) + OFFSET(qstr, name) + 8);
}

static __always_inline uint64_t root_of(const char* mount) {
  return LOAD(uint64_t, mount + OFFSET(mount, mnt), vfsmount, mnt_root);
}

static __always_inline const char* name_of(const char* dentry) {
  return LOAD(const char*, dentry + OFFSET(dentry, d_name), qstr, name);
}

static __always_inline bool at_root(const struct path_walk* walk) {
  return walk->dentry == walk->root_dentry && walk->mount == walk->root_mount;
}

/* Most names are short and lie in the dentry itself, where plain loads cost far less than a call.
 * What follows the name's place is put back. */
static __always_inline void copy_name(char* to, uint32_t length, uint64_t address,
                                      const char* dentry) {
  const char* name = name_of(dentry);
  if (!config.casts.dentry || !OFFSET(dentry, d_shortname) || length > 16 ||
      (uint64_t)name != address + OFFSET(dentry, d_shortname)) {
    bpf_probe_read_kernel(to, length, name);
    return;
  }
  uint64_t* rest = (uint64_t*)(to + length);
  const uint64_t kept[] = {rest[0], rest[1]};
  const uint64_t* words = &LOAD(uint64_t, dentry, dentry, d_shortname);
  ((uint64_t*)to)[0] = words[0];
  ((uint64_t*)to)[1] = words[1];
  rest[0] = kept[0];
  rest[1] = kept[1];
}

/* Goes up one directory or one mount. */
__noinline int path_step(struct path_walk* walk) {
  if (!walk) {
    return 0;
  }
  const char* mount = mount_of(walk);
  if (walk->dentry == root_of(mount)) {
    const uint64_t left = walk->mount;
    walk->dentry = LOAD(uint64_t, mount, mount, mnt_mountpoint);
    walk->mount = LOAD(uint64_t, mount, mount, mnt_parent) + OFFSET(mount, mnt);
    walk->whole = walk->mount == left || at_root(walk);
    return !walk->whole;
  }
  const char* dentry = dentry_of(walk);
  const uint64_t parent = LOAD(uint64_t, dentry, dentry, d_parent);
  const uint32_t length = LOAD(uint32_t, dentry + OFFSET(dentry, d_name), qstr, len) & MAX_NAME;
  if (parent == walk->dentry || walk->start <= length) {
    walk->whole = parent == walk->dentry;
    return 0;
  }
  walk->start -= length + 1;
  char* to = walk->text + (walk->start & (MAX_PATH - 1));
  *to = '/';
  copy_name(to + 1, length, walk->dentry, dentry);
  walk->dentry = parent;
  walk->whole = at_root(walk);
  return !walk->whole;
}
DEFINE_REPEAT(path_steps, path_step, 16, struct path_walk*)

/* The path from the process's own root. */
static __always_inline int capture_path(struct scratch* scratch, bool is_deleted) {
  struct path_walk* walk = &scratch->path;
  const void* fs = LOAD(const void*, bpf_get_current_task_btf(), task_struct, fs);
  const uint64_t* root = &LOAD(uint64_t, fs, fs_struct, root);
  walk->root_mount = root[0];
  walk->root_dentry = root[1];
  walk->whole = at_root(walk);
  walk->start = MAX_PATH;
  if (is_deleted) {
    walk->start -= sizeof DELETED - 1;
    __builtin_memcpy(walk->text + MAX_PATH - (sizeof DELETED - 1), DELETED, sizeof DELETED - 1);
  }
#pragma nounroll
  for (int round = 0; round < MAX_PATH_STEPS / 16 && !walk->whole && path_steps(walk); ++round) {
  }
  if (!walk->whole) {
    return 0;
  }
  if (walk->start == MAX_PATH) {
    walk->text[--walk->start & (MAX_PATH - 1)] = '/';
  }
  scratch->length = MAX_PATH - walk->start;
  copy_words(capture_bytes(scratch), walk->text + (walk->start & (MAX_PATH - 1)),
             at_most(scratch->length, MAX_PATH));
  return 1;
}

static __always_inline uint64_t inode_number(uint64_t file) {
  return READ(uint64_t, READ(uint64_t, file, file, f_inode), inode, i_ino);
}

static __always_inline void copy_member(void* to, uint32_t size, uint64_t from, uint32_t offset) {
  bpf_probe_read_kernel(to, size, (const char*)from + offset);
}

__noinline int capture_socket(struct scratch* scratch, uint64_t file) {
  if (!scratch) {
    return 0;
  }
  const uint64_t socket = READ(uint64_t, file, file, private_data);
  const uint64_t sock = READ(uint64_t, socket, socket, sk);
  const uint16_t family = READ(uint16_t, sock, sock_common, skc_family);
  phost_socket* out = (phost_socket*)capture_bytes(scratch);
  __builtin_memset(out, 0, sizeof *out);
  out->inode = inode_number(file);
  out->family = family;
  out->type = READ(uint16_t, socket, socket, type);
  out->protocol = READ(uint16_t, sock, sock, sk_protocol);
  scratch->kind = PHOST_CAPTURE_SOCKET;
  scratch->length = sizeof *out;

  if (family == FAMILY_INET || family == FAMILY_INET6) {
    const uint16_t network_port = READ(uint16_t, sock, sock_common, skc_dport);
    out->local_port = READ(uint16_t, sock, sock_common, skc_num);
    out->remote_port = ((const uint8_t*)&network_port)[0] << 8 | ((const uint8_t*)&network_port)[1];
  }
  if (family == FAMILY_INET) {
    copy_member(out->local_address, 4, sock, OFFSET(sock_common, skc_rcv_saddr));
    copy_member(out->remote_address, 4, sock, OFFSET(sock_common, skc_daddr));
  } else if (family == FAMILY_INET6 && OFFSET(sock_common, skc_v6_daddr)) {
    copy_member(out->local_address, 16, sock, OFFSET(sock_common, skc_v6_rcv_saddr));
    copy_member(out->remote_address, 16, sock, OFFSET(sock_common, skc_v6_daddr));
  } else if (family == FAMILY_UNIX && OFFSET(unix_sock, peer)) {
    const uint64_t peer = READ(uint64_t, READ(uint64_t, sock, unix_sock, peer), sock, sk_socket);
    out->peer_inode = inode_number(READ(uint64_t, peer, socket, file));
    const uint64_t address = READ(uint64_t, sock, unix_sock, addr);
    const uint32_t family_size = 2;
    const uint32_t size = READ(uint32_t, address, unix_address, len);
    if (size > family_size) {
      const char* name = (const char*)(out + 1);
      const uint64_t length = at_most(size - family_size, 128);
      copy_member(out + 1, length, address, OFFSET(unix_address, name) + family_size);
      /* The length of a path includes its NUL, and that of an abstract name has none. */
      scratch->length += length - (name[0] != 0);
    }
  }
  return 1;
}

/* A file that has no place in any directory. */
__noinline int capture_pseudo_file(struct scratch* scratch, uint64_t file) {
  if (!scratch) {
    return 0;
  }
  const uint64_t inode = READ(uint64_t, file, file, f_inode);
  const uint64_t number = READ(uint64_t, inode, inode, i_ino);
  const uint64_t magic = READ(uint64_t, READ(uint64_t, inode, inode, i_sb), super_block, s_magic);
  const char* name = name_of(dentry_of(&scratch->path));
  char* out = (char*)capture_bytes(scratch);
  long size;
  if (magic == SOCKFS_MAGIC) {
    return capture_socket(scratch, file);
  }
  if (magic == PIPEFS_MAGIC) {
    size = BPF_SNPRINTF(out, MAX_PATH, "pipe:[%llu]", number);
  } else if (magic == ANON_INODE_FS_MAGIC) {
    size = BPF_SNPRINTF(out, MAX_PATH, "anon_inode:%s", (uint64_t)name);
  } else if (magic == PID_FS_MAGIC_NUMBER) {
    size = BPF_SNPRINTF(out, MAX_PATH, "anon_inode:[pidfd]");
  } else if (magic == NSFS_MAGIC) {
    const uint64_t kind = READ(uint64_t, READ(uint64_t, inode, inode, i_private), ns_common, ops);
    size = BPF_SNPRINTF(out, MAX_PATH, "%s:[%llu]", READ(uint64_t, kind, proc_ns_operations, name),
                        number);
  } else {
    size = BPF_SNPRINTF(out, MAX_PATH, "/%s (deleted)", (uint64_t)name);
  }
  scratch->length = size - 1;
  return size > 0 && size <= MAX_PATH;
}

/* Captures the descriptor whose number is scratch->address. */
static __always_inline int capture_descriptor(struct scratch* scratch) {
  if (!config.has_btf) {
    return 0;
  }
  const void* files = LOAD(const void*, bpf_get_current_task_btf(), task_struct, files);
  const void* table = LOAD(const void*, files, files_struct, fdt);
  uint64_t file = 0;
  if (scratch->address < LOAD(uint32_t, table, fdtable, max_fds)) {
    bpf_probe_read_kernel(&file, sizeof file,
                          LOAD(uint64_t*, table, fdtable, fd) + scratch->address);
  }
  if (!file) {
    return 0;
  }
  struct path_walk* walk = &scratch->path;
  uint64_t copy[2];
  const uint64_t* path = view_of(file + OFFSET(file, f_path), config.casts.path, copy, sizeof copy);
  walk->mount = path[0];
  walk->dentry = path[1];
  const char* dentry = dentry_of(walk);
  const bool has_parent = LOAD(uint64_t, dentry, dentry, d_parent) != walk->dentry;
  if (!has_parent && root_of(mount_of(walk)) != walk->dentry) {
    return capture_pseudo_file(scratch, file);
  }
  /* An unlinked file is in no hash chain: the second pointer of its d_hash is null. */
  return capture_path(scratch, has_parent && !(&LOAD(uint64_t, dentry, dentry, d_hash))[1]);
}

#endif
