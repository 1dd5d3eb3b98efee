/* Structures of the syscall interface that the kernel keeps out of its UAPI headers, and views of
 * those that it exports without a name. C types make them right for every ABI. */
#include "unexported_constants.h"

enum {
  WORD_BYTES = sizeof(long),
  BPF_SIZE_MASK = BPF_SIZE(~0),
  BPF_MODE_MASK = BPF_MODE(~0),
  BPF_OP_MASK = BPF_OP(~0),
  IORING_REGISTER_OPCODE_MASK = 0x7fffffff,
  SCHED_POLICY_MASK = 0xff,
  MPOL_POLICY_MASK = 0xff,
  UID_BYTES = sizeof(__kernel_uid_t), /* in the calls that have a successor ending in 32 */
  PERF_ATTR_BYTES = sizeof(struct perf_event_attr),
  SCHED_ATTR_BYTES = sizeof(struct sched_attr),
  MNT_ID_REQ_BYTES = sizeof(struct mnt_id_req),
  NS_ID_REQ_BYTES = sizeof(struct ns_id_req),
};

/* include/linux/socket.h */
struct user_msghdr {
  void* msg_name;
  int msg_namelen;
  struct iovec* msg_iov;
  size_t msg_iovlen;
  void* msg_control;
  size_t msg_controllen;
  unsigned msg_flags;
};
struct mmsghdr {
  struct user_msghdr msg_hdr;
  unsigned msg_len;
};
struct cmsghdr {
  size_t cmsg_len;
  int cmsg_level, cmsg_type;
};
struct ucred {
  __u32 pid, uid, gid;
};
struct linger {
  int l_onoff, l_linger;
};
struct any_sockaddr {
  sa_family_t sa_family;
  char sa_data[_K_SS_MAXSIZE - sizeof(sa_family_t)];
};

/* fs/readdir.c and include/linux/dirent.h. Packed, so that the name starts at the size. */
struct __attribute__((packed)) linux_dirent64 {
  __u64 d_ino;
  __s64 d_off;
  unsigned short d_reclen;
  unsigned char d_type;
};
struct __attribute__((packed)) linux_dirent {
  unsigned long d_ino, d_off;
  unsigned short d_reclen;
};
struct old_linux_dirent {
  unsigned long d_ino, d_offset;
  unsigned short d_namlen;
  char d_name[256];
};
enum {
  DIRENT64_LENGTH_OFFSET = offsetof(struct linux_dirent64, d_reclen),
  DIRENT_LENGTH_OFFSET = offsetof(struct linux_dirent, d_reclen),
};

/* include/linux/signal_types.h */
struct rt_sigaction {
  void* handler;
  unsigned long flags;
  void* restorer;
  unsigned long mask[8 / sizeof(long)];
};
struct legacy_sigaction {
  void* handler;
  unsigned long mask, flags;
  void* restorer;
};

/* The last argument of pselect6 and of io_pgetevents */
struct sized_sigset {
  void* sigmask;
  size_t sigsetsize;
};

/* include/linux/types.h and include/linux/fs.h */
struct ustat {
  __kernel_daddr_t f_tfree;
#ifdef __s390__
  unsigned f_tinode;
#else
  unsigned long f_tinode;
#endif
};
struct file_handle {
  __u32 handle_bytes;
  int handle_type;
};

/* struct msgbuf without its text */
struct message_head {
  long mtype;
};

/* capget and capset take two halves of each set */
struct capability_sets {
  struct __user_cap_data_struct low, high;
};

/* perf_event_attr with its bit fields as one number */
struct perf_event_bits {
  char before[offsetof(struct perf_event_attr, read_format) + 8];
  __u64 bits;
};

/* The start of every routing message, and all of a short request */
struct netlink_family {
  unsigned char family;
};

/* quotactl's commands where the syscall has them */
#define QCMD_QUOTAON QCMD(0U + Q_QUOTAON, 0)
#define QCMD_GETQUOTA QCMD(0U + Q_GETQUOTA, 0)
#define QCMD_GETNEXTQUOTA QCMD(0U + Q_GETNEXTQUOTA, 0)
#define QCMD_SETQUOTA QCMD(0U + Q_SETQUOTA, 0)
#define QCMD_GETINFO QCMD(0U + Q_GETINFO, 0)
#define QCMD_SETINFO QCMD(0U + Q_SETINFO, 0)
#define QCMD_GETFMT QCMD(0U + Q_GETFMT, 0)
