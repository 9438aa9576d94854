"""Measures what stays open: the full-screen inbox, the page and `watch`."""

import http.cookiejar
import json
import os
import pty
import statistics
import subprocess
import termios
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from histories import row, transcripts
from measure import Cost, Runners, environment, finish, race, run, show

# Longer than the time between two whole walks, so that it has one.
IDLE_SECONDS = 305
NEW_TURNS = 9


class Page:
    def __init__(self, server: "subprocess.Popen[str]") -> None:
        assert server.stdout is not None
        cookies = urllib.request.HTTPCookieProcessor(http.cookiejar.CookieJar())
        self.browser = urllib.request.build_opener(urllib.request.ProxyHandler({}), cookies)
        self.url = json.loads(server.stdout.readline())["url"]
        self.fetch()

    def fetch(self) -> str:
        with self.browser.open(self.url) as answer:
            return str(answer.read().decode())

    def cost(self) -> Cost:
        started = time.perf_counter()
        self.fetch()
        return Cost(time.perf_counter() - started, 0)


@contextmanager
def running(owed: Path, home: Path, *arguments: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(
        [owed, *arguments],
        cwd=home,
        env=environment(home),
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def open_inbox(owed: Path, home: Path) -> Cost:
    """Until an item is on the screen."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (40, 120))
    started, screen = time.perf_counter(), b""
    child = subprocess.Popen([owed, "inbox"], cwd=home, env=environment(home), stdin=theirs, stdout=theirs)
    os.close(theirs)
    while b"rename" not in screen:
        screen += os.read(ours, 1 << 16)
    seconds = time.perf_counter() - started
    os.write(ours, b"q")
    with suppress(OSError):
        while os.read(ours, 1 << 16):
            pass
    os.close(ours)
    return Cost(seconds, finish(child, started).megabytes)


def show_opening(owed: Path, home: Path) -> None:
    run(home, [owed, "search", "first"])
    lines = ["list", "status", "agents", "digest", "search project-07", "search rename table"]
    commands = {line: partial(run, home, [owed, *line.split()]) for line in lines}
    with running(owed, home, "serve", "--port", "0", "--json") as server:
        runners: Runners = {**commands, "inbox": partial(open_inbox, owed, home), "the page's inbox": Page(server).cost}
        show("30,000 conversations", race(15, runners), "list")


def show_idle(owed: Path, home: Path) -> None:
    run(home, [owed, "watch", "--once"])
    with (
        running(owed, home, "serve", "--port", "0", "--json") as server,
        running(owed, home, "watch") as watcher,
    ):
        page, children = Page(server), {"serve": server, "watch": watcher}
        time.sleep(10)
        before = {name: cpu_seconds(child.pid) for name, child in children.items()}
        time.sleep(IDLE_SECONDS)
        print("\nIdle")
        for name, child in children.items():
            print(f"  {name:<24}{(cpu_seconds(child.pid) - before[name]) / IDLE_SECONDS:>10.2%} of a core")
        watcher.kill()
        delays = [delay_of_new_turn(page, transcript) for transcript in transcripts(home)[:NEW_TURNS]]
        print(
            f"  a new turn in an old file{statistics.median(delays) * 1000:>9.0f} ms, at most {max(delays) * 1000:.0f}"
        )


def delay_of_new_turn(page: Page, transcript: Path) -> float:
    size, name = transcript.stat().st_size, f"queue{time.time_ns()}"
    question, started = f"Should I also drain {name}?", time.perf_counter()
    with transcript.open("a") as file:
        file.write(row(transcript.stem, name, "assistant", question, datetime.now(UTC)))
    while name not in page.fetch():
        if time.perf_counter() - started > IDLE_SECONDS:
            raise SystemExit(f"the page never showed {name}")
    seconds = time.perf_counter() - started
    os.truncate(transcript, size)
    time.sleep(1)
    return seconds


def cpu_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()
    user, system = int(fields[11]), int(fields[12])
    return (user + system) / os.sysconf("SC_CLK_TCK")
