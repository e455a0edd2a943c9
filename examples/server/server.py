"""A small computer-use MCP server for X11, to try orch on. It needs xdotool and Pillow."""

import base64
import io
import json
import subprocess
import sys
from typing import Any

from PIL import ImageGrab

Json = dict[str, Any]

TOOLS: dict[str, dict[str, str]] = {
    "screenshot": {},
    "click": {"x": "integer", "y": "integer"},
    "type": {"text": "string"},
}


def describe(name: str, arguments: dict[str, str]) -> Json:
    properties = {argument: {"type": kind} for argument, kind in arguments.items()}
    return {"name": name, "inputSchema": {"type": "object", "properties": properties, "required": list(arguments)}}


def call(name: str, arguments: Json) -> Json:
    if name == "screenshot":
        png = io.BytesIO()
        ImageGrab.grab().save(png, "PNG", compress_level=1)
        return {"type": "image", "mimeType": "image/png", "data": base64.b64encode(png.getvalue()).decode()}
    if name == "click":
        command = ["mousemove", str(arguments["x"]), str(arguments["y"]), "click", "1"]
    else:
        command = ["type", "--", arguments["text"]]
    subprocess.run(["xdotool", *command], check=True, stdout=subprocess.DEVNULL)
    return {"type": "text", "text": "done"}


def answer(method: str, params: Json) -> Json:
    if method == "initialize":
        return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "example", "version": "1"}}
    if method == "tools/list":
        return {"tools": [describe(name, arguments) for name, arguments in TOOLS.items()]}
    if method != "tools/call":
        return {}
    try:
        return {"content": [call(params["name"], params["arguments"])]}
    except (KeyError, OSError, subprocess.CalledProcessError) as error:
        return {"content": [{"type": "text", "text": repr(error)}], "isError": True}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params", {}))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
