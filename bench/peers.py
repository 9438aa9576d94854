#!/usr/bin/env python3
"""Measures owed beside its peers in one run. It needs Linux, npm, iproute2, and OWED_SHARED for the transcripts."""

import argparse
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import fronts
import tenfold
from histories import grown, made_up, transcripts, year_of
from hooks import Host
from measure import Command, Cost, Runners, race, run, show

ROOT = Path(__file__).resolve().parent.parent
PYTHON: Command = ["/usr/bin/python3", "-c", "pass"]
HOOK_ROUNDS = 101


@dataclass(frozen=True)
class Bench:
    owed: Path
    folder: Path
    megabytes: int

    @property
    def ccusage(self) -> Command:
        return [self.folder / "npm/node_modules/.bin/ccusage", "daily", "--offline"]

    @property
    def openloops(self) -> Path:
        return self.folder / "venv/bin/ol"

    def install_peers(self) -> None:
        if not Path(self.ccusage[0]).exists():
            npm = ["npm", "install", "--silent", "--ignore-scripts", "ccusage@20.0.24"]
            subprocess.check_call([*npm, "--prefix", self.folder / "npm"])
        if not self.openloops.exists():
            subprocess.check_call([sys.executable, "-m", "venv", self.folder / "venv"])
            subprocess.check_call([self.folder / "venv/bin/pip", "install", "--quiet", "openloops==0.1.25"])

    def first_sync(self, home: Path) -> Cost:
        return from_nothing(home, [self.owed, "sync"])

    def sync(self) -> None:
        home = grown(self.folder, self.megabytes)
        runners = {
            "wc -l": partial(count_lines, home),
            "ccusage": partial(run, home, self.ccusage),
            "owed": partial(self.first_sync, home),
        }
        costs = race(9, runners) | {"openloops": from_nothing(home, [self.openloops, "sync"])}
        show(f"First sync of {self.megabytes} MB", costs, "owed")
        run(home, [self.owed, "sync"])
        lists = {"openloops": partial(run, home, [self.openloops]), "owed": partial(run, home, [self.owed])}
        show("The list, with nothing new", race(5, lists), "owed")

    def hooks(self) -> None:
        home = grown(self.folder, self.megabytes)
        self.first_sync(home)
        runners: Runners = {"Python": partial(run, home, PYTHON), **self.host(home).hooks()}
        show(f"Hooks on {self.megabytes} MB and a transcript of 100 MB", race(HOOK_ROUNDS, runners), "Python")

    def growth(self) -> None:
        homes = {"once": grown(self.folder, self.megabytes), "tenfold": grown(self.folder, 10 * self.megabytes)}
        cached = {"a tenth": grown(self.folder, self.megabytes // 10), "once": homes["once"]}
        show("First sync", race(5, {name: partial(self.first_sync, home) for name, home in cached.items()}), "a tenth")
        for heading, work in [("wc -l", count_lines), ("First sync", self.first_sync)]:
            cold = {name: partial(uncached, work, home) for name, home in homes.items()}
            show(f"{heading} from the folder's disk", race(3, cold), "once")
        show("The list", race(9, {name: partial(run, home, [self.owed]) for name, home in homes.items()}), "once")
        hooks = self.host(homes["once"]).hooks() | self.host(homes["tenfold"]).hooks(", tenfold")
        show("Hooks", race(HOOK_ROUNDS, hooks), "stop")

    def shapes(self) -> None:
        for files, turns in [(20_000, 6), (1, 100_000)]:
            home = made_up(self.folder, files, turns)
            runners = {
                "ccusage": partial(run, home, self.ccusage),
                "first sync": partial(self.first_sync, home),
                "the list": partial(run, home, [self.owed]),
            }
            show(f"Files: {files}; turns in each: {turns}", race(3, runners), "ccusage")
            hooks: Runners = {
                "Python": partial(run, home, PYTHON),
                **Host(self.owed, home, transcripts(home)[:1]).hooks(),
            }
            show("Hooks", race(HOOK_ROUNDS // 4, hooks), "Python")

    def commands(self) -> None:
        tenfold.check_covers(self.owed)
        for shape in tenfold.SHAPES:
            tenfold.compare(self.owed, self.folder, shape)

    def fronts(self) -> None:
        home = year_of(self.folder, 30_000)
        self.first_sync(home)
        fronts.show_opening(self.owed, home)
        fronts.show_idle(self.owed, home)

    def host(self, home: Path) -> Host:
        return Host(self.owed, home, transcripts(grown(self.folder, 100)))


def count_lines(home: Path) -> Cost:
    return run(home, ["wc", "-l", *transcripts(home)])


def uncached(work: Callable[[Path], Cost], home: Path) -> Cost:
    """The largest history may not fit in the page cache, so what it is compared with must not be there either."""
    for transcript in transcripts(home):
        with transcript.open("rb") as file:
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    return work(home)


def from_nothing(home: Path, command: Command) -> Cost:
    for state in (".local", ".cache", ".config"):
        shutil.rmtree(home / state, ignore_errors=True)
    return run(home, command)


def main() -> None:
    parts = {
        part.__name__: part
        for part in (Bench.sync, Bench.hooks, Bench.growth, Bench.shapes, Bench.commands, Bench.fronts)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=parts, help="run this part; may be repeated")
    parser.add_argument("--owed", type=Path, help="the binary to measure [default: a dist build]")
    parser.add_argument("--folder", type=Path, default=ROOT / "target/bench", help="keeps the peers and histories")
    parser.add_argument("--megabytes", type=int, default=1000, help="the history's size; `growth` takes ten times it")
    parser.add_argument("--offline", action="store_true", help=argparse.SUPPRESS)
    args = parser.parse_args()
    bench = Bench((args.owed or ROOT / "target/dist/owed").resolve(), args.folder.resolve(), args.megabytes)
    if args.offline:
        # The page is fetched over the new network's own loopback.
        subprocess.check_call(["ip", "link", "set", "lo", "up"])
        for name in args.only or parts:
            parts[name](bench)
        return
    if not args.owed:
        subprocess.check_call(["cargo", "build", "--profile", "dist", "--locked"], cwd=ROOT)
    bench.install_peers()
    sys.exit(subprocess.call(["unshare", "--net", "--map-root-user", sys.executable, "-B", *sys.argv, "--offline"]))


if __name__ == "__main__":
    main()
