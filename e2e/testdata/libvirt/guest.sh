#!/usr/bin/env bash
# guest.sh DIR builds DIR/disk.qcow2, a Debian that boots quickly under emulation, and DIR/key,
# which logs in to it as "tester". It has Xvfb, openbox and Tk, and no browser. DIR/efi.img is a
# boot image with Debian's signed GRUB, for discs that start under Secure Boot.
set -euo pipefail
mkdir -p "$1"
cd "$1"

# shellcheck disable=SC2016 # the hook expands it
mmdebstrap --quiet --variant=essential --dpkgopt=force-unsafe-io \
  --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
  --include=linux-image-cloud-amd64,tiny-initramfs,busybox,kmod,openssh-server,qemu-guest-agent \
  --include=xvfb,xkb-data,openbox,dbus-daemon,at-spi2-core,python3-tk,fonts-dejavu-core \
  --customize-hook='APT_CONFIG=$MMDEBSTRAP_APT_CONFIG apt-get -qq download shim-signed grub-efi-amd64-signed' \
  trixie root
rm -rf root/usr/lib/*/{libLLVM*,libgallium*,libz3*,dri}

ssh-keygen -q -t ed25519 -N '' -C '' -f key
chroot root useradd --create-home --password '*' tester
install -D -m 644 key.pub root/home/tester/.ssh/authorized_keys
printf 'UsePAM no\nHostKey /etc/ssh/ssh_host_ed25519_key\n' >root/etc/ssh/sshd_config.d/guest.conf
echo '127.0.0.1 localhost guest' >root/etc/hosts

cat >root/lease <<'SCRIPT'
#!/bin/sh
[ "$1" != bound ] || busybox ifconfig "$interface" "$ip" netmask "$subnet"
SCRIPT
cat >root/start <<'SCRIPT'
#!/bin/sh
export PATH=/usr/sbin:/usr/bin
busybox mount -o remount,rw /
busybox mount -t sysfs sysfs /sys
mkdir -p /dev/pts /dev/shm /run/sshd
busybox mount -t devpts devpts /dev/pts
busybox mount -t tmpfs tmpfs /dev/shm
modprobe -a virtio_net virtio_console virtio_rng
busybox hostname guest
busybox ifconfig lo up
busybox ifconfig eth0 up
busybox udhcpc -q -T 1 -t 60 -s /lease
/usr/sbin/sshd
qemu-ga --daemonize --path /dev/vport*
while :; do sleep 1000; done
SCRIPT
chmod +x root/lease root/start

kernel=$(basename root/usr/lib/modules/*)
chroot root mktirfs -o /initrd -m no -M no --include-modules=virtio_pci,virtio_blk,ext4 "$kernel"
echo 'default vmlinuz initrd=initrd root=/dev/vda2 init=/start quiet mitigations=off net.ifnames=0' >syslinux.cfg

truncate -s 2G disk.raw
printf 'start=1MiB, size=31MiB, type=6, bootable\nstart=32MiB, type=83\n' | sfdisk --quiet disk.raw
dd if=/usr/lib/syslinux/mbr/mbr.bin of=disk.raw conv=notrunc status=none
mformat -i disk.raw@@1M -T $((31 * 2048)) -h 64 -s 32 -H 2048 ::
mcopy -i disk.raw@@1M "root/boot/vmlinuz-$kernel" ::vmlinuz
mcopy -i disk.raw@@1M root/initrd syslinux.cfg ::
syslinux --offset $((1 << 20)) --install disk.raw
rm -rf root/boot/*
mke2fs -q -t ext4 -E offset=$((32 << 20)) -d root disk.raw 2000M
qemu-img convert -O qcow2 disk.raw disk.qcow2

for package in ./*.deb; do dpkg-deb --extract "$package" root; done
mformat -C -T 16384 -h 64 -s 32 -i efi.img ::
mmd -i efi.img EFI EFI/BOOT
mcopy -i efi.img root/usr/lib/shim/shimx64.efi.signed ::EFI/BOOT/BOOTX64.EFI
mcopy -i efi.img root/usr/lib/grub/x86_64-efi-signed/gcdx64.efi.signed ::EFI/BOOT/grubx64.efi
rm -rf --one-file-system root disk.raw syslinux.cfg ./*.deb
