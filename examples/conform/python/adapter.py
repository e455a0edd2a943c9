"""A small adapter that tells its dashboard the truth, and the scenario played through it."""

import json
import os
import sys
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import websocket
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.command import Command

Json = dict[str, Any]

DRAIN = "return window.wdioTraceCollector ? window.wdioTraceCollector.getTraceData() : null"


def now() -> int:
    return time.time_ns() // 1_000_000


class Adapter:
    """Drives a Selenium session and reports each action to the dashboard."""

    def __init__(self, driver: webdriver.Remote) -> None:
        self.driver = driver
        backend = f"{os.environ['DEVTOOLS_APP_HOST']}:{os.environ['DEVTOOLS_APP_PORT']}"
        self.socket = websocket.create_connection(f"ws://{backend}/worker")
        with urllib.request.urlopen(f"http://{backend}/api/collector") as reply:
            self.collector = reply.read().decode()
        if driver.capabilities.get("webSocketUrl"):
            self.preload()
        controls = dict.fromkeys(["canRunSuites", "canRunTests", "canRunAll"], True)
        options = {"runCapabilities": controls, "launchCommand": f"python {sys.argv[0]}"}
        self.send("metadata", {"type": "testrunner", "sessionId": driver.session_id, "options": options})

    def preload(self) -> None:
        """Has the browser start the collector in every new document."""
        self.driver.script.pin(f"async () => {{ {self.collector} }}")

    def send(self, scope: str, data: Any) -> None:
        self.socket.send(json.dumps({"scope": scope, "data": data}))

    def drain(self) -> None:
        """Forwards the page's mutations, starting a collector in it first if it has none."""
        trace = self.driver.execute_script(DRAIN)
        if trace is None:
            self.driver.execute_script(self.collector)
            trace = self.driver.execute_script(DRAIN)
        if trace["mutations"]:
            self.send("mutations", trace["mutations"])

    def report(self, row: Json, action: Callable[[], None]) -> None:
        """Performs an action, then sends its row, stamped at completion."""
        row["startTime"] = now()
        try:
            action()
        except WebDriverException as error:
            # str(error) would add "Message: " and a stack trace.
            row["error"] = {"name": type(error).__name__, "message": error.msg}
            raise
        finally:
            row["timestamp"] = now()
            self.send("commands", [row])
            self.drain()

    def get(self, url: str) -> None:
        self.report({"command": "get", "args": [url]}, lambda: self.driver.get(url))

    def fill(self, selector: str, text: str) -> None:
        element = self.driver.find_element(By.CSS_SELECTOR, selector)
        self.report({"command": "sendKeys", "args": [text], "selector": selector}, lambda: element.send_keys(text))

    def click(self, selector: str) -> None:
        element = self.driver.find_element(By.CSS_SELECTOR, selector)
        self.report({"command": "click", "args": [], "selector": selector}, element.click)

    def quit(self) -> None:
        self.socket.close()
        # driver.quit() closes the BiDi socket first, and then waits ten seconds for its reader.
        self.driver.execute(Command.QUIT)


def play(attach: Callable[[webdriver.Remote], Adapter] = Adapter) -> None:
    """Plays the scenario."""
    options = webdriver.ChromeOptions()
    options.enable_bidi = True
    browser = attach(webdriver.Remote(os.environ["CONFORMANCE_WEBDRIVER"], options=options))
    browser.get(os.environ["CONFORMANCE_LOGIN_URL"])
    browser.fill("#username", "tom")
    browser.fill("#password", "secret")
    browser.click('button[type="submit"]')
    browser.click("#logout")
    with suppress(WebDriverException):
        browser.get(os.environ["CONFORMANCE_BROKEN_URL"])
    browser.quit()


if __name__ == "__main__":
    play()
