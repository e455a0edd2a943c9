"""The plumbing of the test servers: MCP on stdio, with the reference server behind it."""

import itertools
import json
import subprocess
import sys


class Refused(Exception):
    pass


class Reference:
    def __init__(self, runner):
        self.process = subprocess.Popen([runner, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        self.ids = itertools.count(1)
        self.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "relay", "version": "0"}})

    def request(self, method, params):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": next(self.ids), "method": method, "params": params}) + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, **arguments):
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        if result.get("isError"):
            raise Refused(result["structuredContent"]["error"]["message"])
        return result

    def image(self):
        return next(block["data"] for block in self.call("screenshot")["content"] if block["type"] == "image")


def at(x, y):
    return {"type": "coordinate", "x": int(x), "y": int(y)}


def text(message, **more):
    return {"content": [{"type": "text", "text": message}], **more}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def serve(tools, call):
    """Answers requests until stdin ends. Call takes a tool's name and arguments and returns its result."""
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request:
            continue
        if request["method"] == "initialize":
            result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "test", "version": "1"}}
        elif request["method"] == "tools/list":
            result = {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in tools]}
        else:
            result = call(request["params"]["name"], request["params"]["arguments"])
        send(id=request["id"], result=result)
