#!/usr/bin/env bash
# Installs the parts of the single-node cluster that the Kubernetes tests start.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

# Docker's own containerd.io package conflicts with Debian's, and serves as well.
have containerd || apt_install containerd
apt_install containernetworking-plugins iproute2 util-linux
conda_env kubernetes 'kubernetes-server=1.34' 'kubernetes-client=1.34' etcd
