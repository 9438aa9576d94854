"""Homes full of Claude Code transcripts. Each is made once, and kept for later runs."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

START = datetime(2026, 1, 1, tzinfo=UTC)
PROJECTS = 50
REPORT = "The module now has **one** job, and its `tests` cover the edge cases. " * 4


def kept(home: Path, fill: Callable[[Path], object]) -> Path:
    if not home.exists():
        partial = home.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        (partial / ".claude/projects/p").mkdir(parents=True)
        fill(partial)
        partial.rename(home)
    return home


def grown(folder: Path, megabytes: int) -> Path:
    """Copies of real transcripts, each with ids of its own."""
    grow = Path(os.environ["OWED_SHARED"], "tools/grow.py")
    return kept(
        folder / f"{megabytes}-mb", lambda home: subprocess.check_call([sys.executable, grow, home, str(megabytes)])
    )


def made_up(folder: Path, files: int, turns: int) -> Path:
    def fill(home: Path) -> None:
        for number in range(files):
            session = session_id(number)
            with (home / f".claude/projects/p/{session}.jsonl").open("w") as file:
                file.writelines(conversation(session, turns))

    return kept(folder / f"{files}-of-{turns}-turns", fill)


def year_of(folder: Path, files: int) -> Path:
    """Small conversations in 50 projects, one after another through the year that ended when they were made."""

    def fill(home: Path) -> None:
        end = datetime.now(UTC) - timedelta(hours=1)
        for number in range(files):
            session, project = session_id(number), f"project-{number % PROJECTS:02}"
            path = home / f".claude/projects/{project}/{session}.jsonl"
            path.parent.mkdir(exist_ok=True)
            start = end - timedelta(days=365) * (files - number) / files
            path.write_text("".join(conversation(session, 6, start)).replace("/src/p", f"/src/{project}"))

    return kept(folder / f"year-of-{files}-{datetime.now(UTC):%F}", fill)


def unanswered(folder: Path, items: int) -> Path:
    """One conversation in the native format, in which an agent hands out work and none comes back."""

    def fill(home: Path) -> None:
        turn = {"conversation": session_id(0), "origin": "assistant", "author": "lead", "to": "builder"}
        with (home / f".claude/projects/p/{session_id(0)}.jsonl").open("w") as file:
            for number in range(items):
                at = (START + timedelta(seconds=number)).isoformat()
                file.write(json.dumps({**turn, "at": at, "text": f"[delegate] Port module m{number}."}) + "\n")

    return kept(folder / f"{items}-handed-out", fill)


def transcripts(home: Path) -> list[Path]:
    return sorted(home.glob(".claude/projects/*/*.jsonl"))


def session_id(number: int) -> str:
    return f"{number:08x}-0000-4000-9000-000000000000"


def conversation(session: str, turns: int, start: datetime = START) -> Iterator[str]:
    """Every other reply asks something, and every fourth question goes unanswered."""
    for turn in range(turns):
        exchange = turn // 2
        words = [
            f"Please tidy module m{exchange}.",
            f"{REPORT}\n\nShould I also rename the table t{exchange}?",
            "yes" if exchange % 8 != 1 else "The build is slow today.",
            f"Done. {REPORT}",
        ][turn % 4]
        yield row(
            session,
            f"{session}-{exchange}",
            "assistant" if turn % 2 else "user",
            words,
            start + timedelta(seconds=turn),
        )


def row(session: str, prompt: str, role: str, words: str, at: datetime, parent: str | None = None) -> str:
    name = f"{prompt}-{role}"
    message = {"id": name, "role": role, "model": "claude-sonnet-4-5", "content": [{"type": "text", "text": words}]}
    usage = {"usage": {"input_tokens": 10, "output_tokens": 10}} if role == "assistant" else {}
    fields = {"type": role, "uuid": name, "promptId": prompt, "sessionId": session, "cwd": "/src/p"}
    fields |= {"parentUuid": parent} if parent else {}
    return json.dumps({**fields, "timestamp": at.isoformat(), "message": message | usage}, separators=(",", ":")) + "\n"
