"""A dialect with points as strings, prose for results, screenshots as files, typing at a location, and a sidecar."""

import base64
import os
import sys

from relay import Reference, Refused, at, serve, text

if sys.argv[1] == "sidecar":
    print("listening", flush=True)
    os.execvp("sleep", ["sleep", "600"])

reference = Reference(sys.argv[1])
pointer = None


def act(tool, a):
    global pointer
    target = at(*a["loc"].split(",")) if "loc" in a else None
    if tool == "Snapshot":
        path = f"shot-{os.getpid()}.png"
        with open(path, "wb") as file:
            file.write(base64.b64decode(reference.image()))
        return f"Saved the screen to {path}"
    if tool == "Click":
        reference.call("double_click" if a.get("double") else "left_click", target=target, strategy="event")
    elif tool == "Move" and a.get("drag"):
        reference.call("left_click_drag", from_target=pointer, to=target)
    elif tool == "Move":
        reference.call("mouse_move", target=target)
        pointer = target
    elif tool == "Scroll":
        direction, amount = a["by"].split(":")
        reference.call("scroll", target=target, direction=direction, amount=int(amount))
    elif tool == "Type":
        reference.call("left_click", target=target, strategy="event")
        reference.call("type", text=a["text"])
    elif tool == "Shortcut":
        reference.call("key", text=a["keys"].replace(",", "+"))
    return "Done."


def call(tool, arguments):
    try:
        return text(act(tool, arguments))
    except Refused as refusal:
        return text(f"Error: {refusal}")


serve(["Snapshot", "Click", "Move", "Scroll", "Type", "Shortcut"], call)
