"""Holds Shift down, leaves a detached process running, and then serves with the command that it is given."""

import ctypes
import subprocess
import sys

assert sys.platform == "win32"

VK_LSHIFT = 0xA0

ctypes.windll.user32.keybd_event(VK_LSHIFT, 0, 0, 0)
subprocess.Popen(
    [sys.executable, "-c", "import threading; orphan = threading.Event().wait()"],
    stdin=subprocess.DEVNULL,
    stdout=subprocess.DEVNULL,
    stderr=subprocess.DEVNULL,
    creationflags=subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP,
)
sys.exit(subprocess.call(sys.argv[1:], stdin=sys.stdin, stdout=sys.stdout))
