"""A dialect whose points are local to the focused window, with keys as an array."""

import ctypes
import sys

from relay import Reference, at, serve, text

reference = Reference(sys.argv[1])
reference.image()
xlib = ctypes.CDLL("libX11.so.6")
xlib.XOpenDisplay.restype = ctypes.c_void_p
xlib.XDefaultRootWindow.restype = ctypes.c_ulong
display = ctypes.c_void_p(xlib.XOpenDisplay(None))


def on_screen(x, y):
    window, child, to_x, to_y = ctypes.c_ulong(), ctypes.c_ulong(), ctypes.c_int(), ctypes.c_int()
    xlib.XGetInputFocus(display, ctypes.byref(window), ctypes.byref(ctypes.c_int()))
    root = ctypes.c_ulong(xlib.XDefaultRootWindow(display))
    xlib.XTranslateCoordinates(display, window, root, x, y, ctypes.byref(to_x), ctypes.byref(to_y), ctypes.byref(child))
    return at(to_x.value, to_y.value)


def call(tool, a):
    if tool == "click":
        reference.call("left_click", target=on_screen(a["point"]["x"], a["point"]["y"]), strategy="event")
    elif tool == "hotkey":
        reference.call("key", text="+".join(a["keys"]))
    else:
        reference.call("type", text=a["text"])
    return text('{"ok": true}')


serve(["click", "hotkey", "write"], call)
