"""A server whose clicks land on the bystander. While it waits, the bystander is brought to the front, as a person might do."""

import subprocess

from relay import serve, text


def call(tool, a):
    command = {
        "click": ["mousemove", "1200", "800", "click", "1"],
        "wait": ["search", "--name", "^bystander$", "windowactivate", "--sync"],
        "key": ["key", a.get("text", "")],
        "type": ["type", a.get("text", "")],
    }[tool]
    subprocess.run(["xdotool", *command], check=True)
    return text("done")


serve(["click", "wait", "key", "type"], call)
