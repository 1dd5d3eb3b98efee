/* What UAPI headers take for granted from the C library. */
#include <asm/byteorder.h>
#include <linux/ioctl.h>
#include <linux/socket.h>
#include <linux/time.h>
#include <linux/types.h>
#include <stddef.h>
#include <stdint.h>

typedef __kernel_pid_t pid_t;
typedef __kernel_off_t off_t;
typedef __kernel_old_time_t time_t;
typedef __kernel_ssize_t ssize_t;
typedef __kernel_sa_family_t sa_family_t;

/* And what Xen's take from the hypervisor's. */
typedef __u16 domid_t;
typedef __u32 grant_ref_t;
typedef unsigned long xen_pfn_t;

struct sockaddr {
  sa_family_t sa_family;
  char sa_data[14];
};
