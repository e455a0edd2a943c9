#!/usr/bin/env bash
# What the ssh tests need beside the desktops of setup-desktop.sh.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install openssh-server openssh-client xauth
bash "$root/scripts/setup-desktop.sh"
