"""Runs every command on a history and on one ten times its size, and prints the ratios of time and memory."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from histories import made_up, session_id, transcripts, unanswered, year_of
from measure import Command, Cost, environment, race, run, run_at_terminal

ROUNDS = 5
# A ratio above this grows faster than the history, and is marked.
RATIO_MAX = 12


@dataclass(frozen=True)
class Work:
    """A command line. ITEM, ITEMS, CONVERSATION and TRANSCRIPT stand for those of the history."""

    line: str
    before: str = ""
    stdin: str = ""
    from_nothing: bool = False
    # It leaves the ledger as it was, so it can be repeated at once.
    only_reads: bool = False


@dataclass(frozen=True)
class Shape:
    heading: str
    make: Callable[[Path, int], Path]
    size: int
    # The share of the listed items that ITEMS names.
    share: float
    # The commands that its items do not take, or that need a folder.
    refused: tuple[str, ...] = ()


SHAPES = [
    Shape("3,000 to 30,000 conversations", year_of, 3000, 1 / 6),
    # Two more turns leave a question open at the end.
    Shape(
        "10,000 to 100,000 turns in one conversation", lambda folder, turns: made_up(folder, 1, turns + 2), 10_000, 0
    ),
    Shape(
        "500 to 5,000 open items in one conversation", unanswered, 500, 1, refused=("answer", "forget --yes --project")
    ),
]
HOOK = {"hook_event_name": "SessionStart", "session_id": "CONVERSATION", "transcript_path": "TRANSCRIPT"}
MCP: list[dict[str, object]] = [
    {
        "id": 1,
        "method": "initialize",
        "params": {
            "protocolVersion": "2025-06-18",
            "capabilities": {},
            "clientInfo": {"name": "bench", "version": "1"},
        },
    },
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/call", "params": {"name": "list", "arguments": {}}},
]
WORK = [
    Work("sync", from_nothing=True),
    Work("list", only_reads=True),
    Work("list --json", only_reads=True),
    Work("status", before="status", only_reads=True),
    Work("agents", only_reads=True),
    Work("digest", only_reads=True),
    Work("search rename table", before="search first", only_reads=True),
    Work("show ITEM", only_reads=True),
    Work("why ITEM", only_reads=True),
    Work("answer ITEM not now"),
    Work("close ITEM"),
    Work("snooze ITEM"),
    Work("reopen ITEM", before="dismiss ITEM"),
    Work("dismiss ITEMS"),
    Work("undo", before="dismiss ITEMS"),
    Work("correct ITEM --is report"),
    Work("rule add 'Never push to main'"),
    Work("pause 3 days"),
    Work("standing", only_reads=True),
    Work("stats"),
    Work("doctor"),
    Work("watch --once"),
    Work("review --dry-run", only_reads=True),
    Work("read TRANSCRIPT"),
    Work("report CONVERSATION"),
    Work("export ledger.jsonl"),
    Work("import ledger.jsonl --store .local/other.db", before="export ledger.jsonl"),
    Work("forget --yes --project PROJECT"),
    Work("hook claude-code", stdin=json.dumps(HOOK)),
    Work("mcp", stdin="".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in MCP)),
]
MEASURED_AS_FRONTS = {"inbox", "serve"}
# These wait for the person, a model or an agent, or read no history.
NOT_MEASURED = {"open", "expect", "vet", "plan", "run"} | {
    "setup",
    "demo",
    "marks",
    "patterns",
    "causal",
    "completions",
    "manual",
}


def check_covers(owed: Path) -> None:
    """A new command must be given its place here."""
    usage = subprocess.check_output([owed, "--help"], env={}, text=True).split("\nOptions:")[0]
    known = {work.line.split()[0] for work in WORK} | MEASURED_AS_FRONTS | NOT_MEASURED
    if missing := set(re.findall(r"^  ([a-z]+)  ", usage, re.MULTILINE)) - known:
        raise SystemExit(f"bench/tenfold.py has no place for {', '.join(sorted(missing))}")


class Synced:
    """A history with a store, which is put back as it was before each command."""

    def __init__(self, owed: Path, home: Path, share: float) -> None:
        self.owed, self.home, self.kept = owed, home, home / "synced"
        for folder in (self.kept, home / ".local"):
            shutil.rmtree(folder, ignore_errors=True)
        run(home, [owed, "sync"])
        shutil.copytree(home / ".local", self.kept)
        ids, transcript = self.listed(), transcripts(home)[0]
        self.words = {
            "ITEMS": " ".join(ids[: max(1, int(len(ids) * share))]),
            "ITEM": ids[0],
            "CONVERSATION": session_id(0),
            "TRANSCRIPT": str(transcript),
            "PROJECT": transcript.parent.name,
        }

    def listed(self) -> list[str]:
        """Leaves the JSON to grep, since no command's peak memory reads below this script's."""
        with subprocess.Popen([self.owed, "--json"], env=environment(self.home), stdout=subprocess.PIPE) as child:
            found = subprocess.check_output(["grep", "-oP", r'\{"id":"\K\w+'], stdin=child.stdout, text=True)
        return found.split()

    def prepare(self, work: Work) -> None:
        shutil.rmtree(self.home / ".local")
        (self.home / "ledger.jsonl").unlink(missing_ok=True)
        if not work.from_nothing:
            shutil.copytree(self.kept, self.home / ".local")
            os.sync()
        if work.before:
            self.run(work.before)

    def run(self, line: str, stdin: str = "") -> Cost:
        def filled(text: str) -> str:
            return re.sub("|".join(self.words), lambda name: self.words[name[0]], text)

        command: Command = [self.owed, *shlex.split(filled(line))]
        return run(self.home, command, filled(stdin)) if stdin else run_at_terminal(self.home, command)


def compare(owed: Path, folder: Path, shape: Shape) -> None:
    usual, large = (Synced(owed, shape.make(folder, shape.size * times), shape.share) for times in (1, 10))
    print(f"\n{shape.heading}")
    for work in WORK:
        if work.line.startswith(shape.refused):
            continue
        histories = {"usual": usual, "large": large}
        for history in histories.values():
            history.prepare(work)
        runners = {name: partial(history.run, work.line, work.stdin) for name, history in histories.items()}
        costs = race(ROUNDS if work.only_reads else 1, runners)
        once, tenfold = costs["usual"], costs["large"]
        time, memory = tenfold.seconds / once.seconds, tenfold.megabytes / once.megabytes
        print(
            f"  {work.line[:22]:<24}{once.seconds * 1000:>8.0f} to{tenfold.seconds * 1000:>7.0f} ms{time:>6.1f} times"
            f"{once.megabytes:>6.0f} to{tenfold.megabytes:>5.0f} MB{memory:>6.1f} times"
            f"{'  grows too fast' if max(time, memory) > RATIO_MAX else ''}",
            flush=True,
        )
