# shellcheck shell=bash disable=SC2034  # its readers use the variables
# What differs between the machines that run as guests. Sourced with $arch set to Debian's name
# for one.

# shellcheck disable=SC2154
case $arch in
  amd64)
    cpu=x86_64 console=ttyS0 bus=pci
    machine=(-machine pc -cpu qemu64 -vga none)
    ;;
  arm64)
    cpu=aarch64 console=ttyAMA0 bus=pci
    # The architected algorithm for pointer authentication is very slow to emulate.
    machine=(-machine virt -cpu 'max,pauth-impdef=on,sve=off,sme=off')
    ;;
  s390x)
    cpu=s390x console=ttysclp0 bus=ccw
    machine=(-machine s390-ccw-virtio)
    ;;
  *)
    echo "there is no guest '$arch'; use amd64, arm64 or s390x" >&2
    exit 2
    ;;
esac

project=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
downloads=${XDG_CACHE_HOME:-$HOME/.cache}/phost-guests/$arch
# A guest of this machine's own architecture runs its programs and the ordinary build.
if [[ $arch == "$(dpkg --print-architecture)" ]]; then
  sysroot=/ build=$project/build
else
  sysroot=$downloads build=$project/build/cross/$arch
fi
