#!/usr/bin/env bash
# What the ssh tests need: OpenSSH, and desktops on this machine itself, one under a second window manager.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../lib.sh"

apt_install openssh-server openssh-client xvfb xauth openbox xfwm4 dbus at-spi2-core x11-xkb-utils chromium python3-tk \
  fonts-dejavu-core
