#!/bin/sh
# Starts a Wine desktop of $1 pixels (WxH) at $2 dots per inch, unless that one is running.
set -eu

exec 9>/tmp/desktop.lock
flock 9
if [ -s /tmp/xvfb.pid ] && kill -0 "$(cat /tmp/xvfb.pid)" 2>/dev/null; then
  [ "$(cat /tmp/desktop 2>/dev/null)" != "$1 $2" ] || exit 0
  wineserver --kill || true
  wineserver --wait
  kill "$(cat /tmp/xvfb.pid)"
  tail --pid "$(cat /tmp/xvfb.pid)" --sleep-interval 0.02 --follow /dev/null
fi
rm -f /tmp/desktop /tmp/ready

# In a virtual desktop Wine stacks, frames and focuses windows by the rules of Win32, with no
# window manager in between. Of two entries in the registry's file the later one counts.
cat >>"$HOME/.wine/user.reg" <<EOF

[Software\\\\Wine\\\\Explorer]
"Desktop"="Default"

[Software\\\\Wine\\\\Explorer\\\\Desktops]
"Default"="$1"

[Software\\\\Wine\\\\WineDbg]
"ShowCrashDialog"=dword:00000000

[Control Panel\\\\Desktop]
"LogPixels"=dword:$(printf %08x "$2")
EOF

# Each program says on a pipe when it is ready, and the pipe ends if it dies first.
await() { read -r _ </tmp/ready || { echo "$1 did not start: $(tail -n 5 /tmp/desktop.log)" >&2; exit 1; }; }
mkfifo /tmp/ready
setsid Xvfb "$DISPLAY" -screen 0 "${1}x24" -nolisten tcp -noreset -displayfd 3 3>/tmp/ready >/tmp/desktop.log 2>&1 9>&- &
echo $! >/tmp/xvfb.pid
await Xvfb

# The desktop lasts as long as some program uses it. This one has no window.
rm /tmp/ready
mkfifo /tmp/ready
holder='import ctypes, sys, threading
ctypes.windll.user32.GetDesktopWindow() or sys.exit("there is no desktop window")
print("ready", flush=True)
threading.Event().wait()'
setsid wine python -c "$holder" >/tmp/ready 2>>/tmp/desktop.log 9>&- &
await Wine
echo "$1 $2" >/tmp/desktop
