#!/usr/bin/env bash
# Installs libvirt and QEMU, without their services, and builds the small guest that the tests boot.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install libvirt-daemon libvirt-daemon-driver-qemu libvirt-clients libxml2-utils qemu-system-x86 qemu-utils \
  ovmf swtpm swtpm-tools dnsmasq-base iproute2 openssh-server util-linux xorriso \
  mmdebstrap debian-archive-keyring syslinux syslinux-common mtools fdisk e2fsprogs

recipe=$root/e2e/testdata/libvirt/guest.sh
guest=${XDG_CACHE_HOME:-$HOME/.cache}/orch/test-guest-$(sha256sum <"$recipe" | cut -c1-16)
if [ ! -d "$guest" ]; then
  say "building a Debian guest in $guest"
  mkdir -p "$(dirname "$guest")"
  as_root rm -rf "$guest.part"
  as_root nice bash "$recipe" "$guest.part"
  as_root chown -R "$(id -u)" "$guest.part"
  mv "$guest.part" "$guest"
fi
ln -sfn "$guest" "$tools/guest"
