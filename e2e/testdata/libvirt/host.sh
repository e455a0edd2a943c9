#!/usr/bin/env bash
# host.sh DIR, inside private namespaces, starts a libvirt host and returns once it is ready:
#   qemu:///system, with a network "default" that leases addresses;
#   the session of the user "virt", on the socket name of a modular daemon;
#   sshd on 192.0.2.1, which lets DIR/key in as "virt", and a network namespace "laptop" that reaches nothing else.
set -euo pipefail
[ -n "${ORCH_TEST_PRIVATE:-}" ] || { echo "this changes mounts and networks; only the tests run it" >&2; exit 2; }
cd "$1"

mount -t tmpfs -o mode=755 tmpfs /run
for place in /var/lib /var/log /var/cache /etc/libvirt; do
  mkdir -p "root$place"
  mount --bind "root$place" $place
done
# Nested KVM is often listed and does not work, so every guest is emulated.
install -m 0 /dev/null kvm
[ ! -e /dev/kvm ] || mount --bind kvm /dev/kvm

grep -Ev '^(libvirt-qemu|swtpm|virt):' /etc/passwd >passwd
grep -Ev '^(libvirt-qemu|swtpm|virt):' /etc/group >group
id=61000
for name in libvirt-qemu swtpm virt; do
  echo "$name:*:$id:$id::/var/lib/$name:/bin/sh" >>passwd
  echo "$name:*:$id:" >>group
  install -d -o $id -g $id /var/lib/$name
  id=$((id + 1))
done
mount --bind passwd /etc/passwd
mount --bind group /etc/group

await() {
  for _ in $(seq 1200); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done
  "$@"
}

printf 'cgroup_controllers = []\nnamespaces = []\nsecurity_driver = "none"\nremember_owner = 0\n' >/etc/libvirt/qemu.conf
echo 'auth_unix_rw = "none"' >/etc/libvirt/libvirtd.conf
mkdir /var/log/libvirt /run/lock
install -d -o tss /var/lib/swtpm-localca
virtlogd --daemon
libvirtd --daemon

session=/run/user/$(id -u virt)
install -d -o virt -m 700 "$session"
as_virt() { setpriv --reuid virt --regid virt --clear-groups env -i -C / PATH="$PATH" HOME=/var/lib/virt XDG_RUNTIME_DIR="$session" "$@"; }
as_virt virtlogd --daemon
as_virt libvirtd --daemon
await test -S "$session/libvirt/libvirt-sock"
mv "$session"/libvirt/{libvirt,virtqemud}-sock

ip netns add laptop
ip link add host type veth peer name eth0 netns laptop
ip address add 192.0.2.1/24 dev host
ip link set host up
ip -n laptop address add 192.0.2.2/24 dev eth0
ip -n laptop link set eth0 up
ip -n laptop link set lo up
ssh-keygen -q -t ed25519 -N '' -f host_key
ssh-keygen -q -t ed25519 -N '' -f key
install -D -m 644 key.pub /var/lib/virt/.ssh/authorized_keys
echo "192.0.2.1 $(cat host_key.pub)" >known_hosts
mkdir /run/sshd
/usr/sbin/sshd -f /dev/null -h "$PWD/host_key" -o ListenAddress=192.0.2.1

cat >network.xml <<XML
<network><name>default</name><forward mode='open'/><bridge name='virbr0' stp='off'/><dns enable='no'/>
<ip address='198.51.100.1' prefix='24'><dhcp><range start='198.51.100.2' end='198.51.100.99'/></dhcp></ip></network>
XML
await virsh --quiet -c qemu:///system net-create network.xml
