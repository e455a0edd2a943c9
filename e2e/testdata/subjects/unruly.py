"""A server that misbehaves in the way that the text it is asked to type names. Its screenshots follow suit."""

import base64
import os
import struct
import subprocess
import sys
import time
import zlib

from relay import Reference, serve, text

reference = Reference(sys.argv[1])
mode = ""


def png(width, height, whole=True):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    pixels = zlib.compress(bytes((4 * width + 1) * height if whole else 9), 1)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


IMAGES = {
    "corrupt": lambda: png(1600, 1200, whole=False),
    "huge": lambda: png(50_000, 50_000, whole=False),
    "large": lambda: png(5600, 4200),
    "long": lambda: bytes(40 << 20),
}


def call(tool, a):
    global mode
    if tool == "screenshot":
        return {"content": [{"type": "image", "mimeType": "image/png", "data": base64.b64encode(IMAGES[mode]()).decode()}]}
    mode = a["text"]
    if mode == "hang":
        time.sleep(600)
    elif mode == "exit":
        print("dying with", os.environ["API_TOKEN"], file=sys.stderr, flush=True)
        os._exit(3)
    elif mode == "fork":
        subprocess.Popen(["sleep", "600"], start_new_session=True)
    elif mode == "flood":
        while True:
            print("spam")
    reference.call("type", text=mode)
    return text(os.environ["API_TOKEN"])


serve(["write", "screenshot"], call)
