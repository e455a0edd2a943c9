"""The example adapter with the one fault that the first argument names."""

import sys
from collections.abc import Callable
from typing import Any

from adapter import Adapter, Json, play
from selenium.common.exceptions import WebDriverException

FAULT = sys.argv[1]


def spoil_row(row: Json) -> list[Json]:
    first_fill = row.get("selector") == "#username"
    if FAULT == "stamp-at-start" and "error" in row:
        row["timestamp"] = row["startTime"]
    elif FAULT == "stamp-late" and first_fill:
        # It then replays the second visit to the same URL.
        row["timestamp"] += 600_000
    elif FAULT == "wrong-url" and row["command"] == "get" and "error" not in row:
        row["args"] = ["http://127.0.0.1/elsewhere"]
    elif FAULT == "drop-error":
        row.pop("error", None)
    elif FAULT == "drop-message" and "error" in row:
        del row["error"]["message"]
    elif FAULT == "wrong-text" and first_fill:
        row["args"] = ["tim"]
    elif FAULT == "wrong-element" and first_fill:
        row["selector"] = "#password"
    elif FAULT == "row-twice" and first_fill:
        return [row, row]
    return [row]


def spoil_anchor(anchor: Json) -> list[Json]:
    if FAULT == "anchor-late":
        anchor["timestamp"] += 1
    elif FAULT == "drop-anchor" and anchor["url"].endswith("/secure"):
        return []
    elif FAULT == "anchor-twice":
        return [anchor, anchor]
    return [anchor]


class Faulty(Adapter):
    withheld: Json | None = None

    def preload(self) -> None:
        if FAULT == "unrelated-preload":
            self.driver.script.pin("() => { window.ready = window.wdioTraceCollector === undefined }")
        else:
            super().preload()

    def drain(self) -> None:
        if FAULT != "unrelated-preload" or self.driver.execute_script("return !!window.wdioTraceCollector"):
            super().drain()

    def report(self, row: Json, action: Callable[[], None]) -> None:
        def wrapping() -> None:
            try:
                action()
            except WebDriverException as error:
                raise WebDriverException(str(error)) from error

        super().report(row, wrapping if FAULT == "wrap-error" else action)

    def send(self, scope: str, data: Any) -> None:
        if scope == "metadata" and FAULT == "metadata-last":
            self.withheld = data
            return
        if scope == "metadata" and FAULT == "no-command":
            del data["options"]["launchCommand"]
        elif scope == "commands":
            data = [spoilt for row in data for spoilt in spoil_row(row)]
        elif scope == "mutations":
            data = [spoilt for m in data for spoilt in (spoil_anchor(m) if "url" in m else [m])]
        super().send(scope, data)

    def quit(self) -> None:
        if self.withheld:
            super().send("metadata", self.withheld)
        if FAULT == "replace-nothing":
            row = {"command": "findElement", "args": [], "timestamp": 2}
            self.send("replaceCommand", {"oldTimestamp": 1, "command": row})
        super().quit()


play(Faulty)
