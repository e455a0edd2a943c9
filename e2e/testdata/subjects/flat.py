"""A dialect with flat points in desktop pixels, a huge session id, consent, and scrolling by lines."""

import json
import sys

from relay import Reference, Refused, at, send, serve, text

SESSION = 2**63 + 1
reference = Reference(sys.argv[1])
allowed = False


def act(tool, a):
    global allowed
    if tool == "consent":
        send(id="ask", method="elicitation/create", params={"message": "Allow control?", "requestedSchema": {"type": "object", "properties": {}}})
        allowed = json.loads(sys.stdin.readline())["result"]["action"] == "accept"
        reference.image()
        return {"session": SESSION}
    if not allowed or a.get("session") != SESSION:
        raise Refused("no consent")
    if tool == "click":  # an alias that tools/list leaves out
        name = {1: a["button"], 2: "double", 3: "triple"}[a["count"]]
        reference.call(name + "_click", target=at(a["x"], a["y"]), strategy="event")
    elif tool == "drag":
        reference.call("left_click_drag", from_target=at(a["from_x"], a["from_y"]), to=at(a["to_x"], a["to_y"]))
    elif tool == "scroll":
        reference.call("scroll", target=at(a["x"], a["y"]), direction="up" if a["lines"] > 0 else "down", amount=abs(a["lines"]) // 3)
    elif tool == "type_text":
        reference.call("type", text=a["text"])
    elif tool == "press_key":
        reference.call("key", text="+".join([*a["modifiers"], {"esc_key": "escape"}.get(a["key"], a["key"])]))
    else:
        raise Refused("unknown tool")
    return {}


def call(tool, arguments):
    send(method="notifications/message", params={"level": "info", "data": tool})
    print("chatter " * 2000, file=sys.stderr)
    try:
        return text("done", structuredContent=act(tool, arguments))
    except Refused as refusal:
        return text(str(refusal), structuredContent={"refusal": {"code": "refused"}})


serve(["consent", "drag", "scroll", "type_text", "press_key"], call)
