"""Times whole commands, each in a scratch home with an empty environment."""

import os
import pty
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]
Runners = Mapping[str, Callable[[], "Cost"]]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def environment(home: Path) -> dict[str, str]:
    settings = str(Path(__file__).resolve().with_name("settings.toml"))
    return {"OWED_SETTINGS": settings, "HOME": str(home), "PATH": os.environ["PATH"], "TZ": "UTC", "TERM": "xterm"}


def run(home: Path, command: Command, stdin: str = "") -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, cwd=home, env=environment(home), stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert child.stdin is not None
    with child.stdin:
        child.stdin.write(stdin.encode())
    return finish(child, started)


def run_at_terminal(home: Path, command: Command) -> Cost:
    """As the person would, which some commands insist on."""
    ours, theirs = pty.openpty()
    with open(ours, "rb"), open(theirs, "rb") as terminal:
        started = time.perf_counter()
        child = subprocess.Popen(command, cwd=home, env=environment(home), stdin=terminal, stdout=subprocess.DEVNULL)
        return finish(child, started)


def finish(child: "subprocess.Popen[bytes]", started: float) -> Cost:
    _, status, usage = os.wait4(child.pid, 0)
    seconds = time.perf_counter() - started
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise SystemExit(f"{str(child.args)[:200]} failed with status {child.returncode}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e6)


def race(rounds: int, runners: Runners) -> dict[str, Cost]:
    """Each runner's median time and highest memory. They take turns, so that a slow spell slows them all."""
    costs = [{name: runner() for name, runner in runners.items()} for _ in range(rounds)]
    return {
        name: Cost(statistics.median(cost[name].seconds for cost in costs), max(cost[name].megabytes for cost in costs))
        for name in runners
    }


def show(heading: str, costs: Mapping[str, Cost], against: str) -> None:
    print(f"\n{heading}")
    for name, cost in costs.items():
        ratio = cost.seconds / costs[against].seconds
        print(
            f"  {name:<24}{cost.seconds * 1000:>10.1f} ms{ratio:>9.2f} of {against}{cost.megabytes:>7.0f} MB",
            flush=True,
        )
