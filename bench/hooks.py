"""Plays a host that calls the hooks in a conversation that goes on."""

import json
import shutil
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from histories import row, session_id
from measure import Cost, run

SESSION = session_id(0xBADCAFE)
RULES = "Never push to main. Never touch the vendor folder. Always use pnpm."


class Host:
    def __init__(self, owed: Path, home: Path, parts: list[Path]) -> None:
        """Joins `parts` into one transcript, whose name makes them one conversation."""
        self.owed, self.home, self.round = owed, home, 0
        # Among real rows, a prompt that names no parent is a rewind to the start.
        self.last_row = "start"
        self.transcript = home / f"{SESSION}.jsonl"
        with self.transcript.open("wb") as whole:
            for part in parts:
                with part.open("rb") as file:
                    shutil.copyfileobj(file, whole)
        self.write("user", RULES)
        run(home, [owed, "sync", self.transcript])

    def hooks(self, suffix: str = "") -> dict[str, Callable[[], Cost]]:
        hooks: dict[str, Callable[[], Cost]] = {
            "start": self.start,
            "prompt": self.prompt,
            "call": partial(self.before_tool, "pnpm test 2>&1 | tail && git push origin fix"),
            "forbidden call": partial(self.before_tool, "git push origin main"),
            "stop": self.stop,
        }
        return {f"{name}{suffix}": hook for name, hook in hooks.items()}

    def start(self) -> Cost:
        self.round += 1
        return self.call("SessionStart")

    def prompt(self) -> Cost:
        words = f"Please tidy module {self.round}."
        return self.then_write(self.call("UserPromptSubmit", prompt=words), "user", words)

    def before_tool(self, command: str) -> Cost:
        return self.call("PreToolUse", tool_name="Bash", tool_input={"command": command})

    def stop(self) -> Cost:
        words = f"Module {self.round} is tidy. Should I test it too?"
        return self.then_write(self.call("Stop", last_assistant_message=words), "assistant", words)

    def call(self, event: str, **fields: object) -> Cost:
        payload = {"hook_event_name": event, "session_id": SESSION, "prompt_id": f"p{self.round}", **fields}
        cost = run(
            self.home,
            [self.owed, "hook", "claude-code"],
            json.dumps(payload | {"transcript_path": str(self.transcript)}),
        )
        # A hook exits with 0 whatever happens, and one that gave up would look fast.
        for fault in self.home.glob(".local/share/owed/*.hooks/*.fault"):
            raise SystemExit(fault.read_text())
        return cost

    def then_write(self, cost: Cost, role: str, words: str) -> Cost:
        """As in a real client the file lags, so a hook reads the turn before its own."""
        self.write(role, words)
        return cost

    def write(self, role: str, words: str) -> None:
        with self.transcript.open("a") as file:
            file.write(row(SESSION, f"p{self.round}", role, words, datetime.now(UTC), self.last_row))
        self.last_row = f"p{self.round}-{role}"
