"""Reads the written dialogues. dialogues/README.md gives their format."""

import re
from pathlib import Path

from conversations import Conversation, Json, Label

LABEL = re.compile(r"<<(\w+) (\w+)\|(.*?)>>(?!>)")
KINDS = {
    "needed": ("ask", "needed"),
    "optional": ("ask", "optional"),
    "courtesy": ("ask", "courtesy"),
    "promise": ("promise", None),
    "problem": ("problem", "major"),
    "aside": ("problem", "minor"),
    "dropped": ("dropped", None),
}
OUTCOMES = {"yes": "answered", "answered": "answered", "kept": "kept", "moot": "superseded"}


def load_dialogues(folder: Path) -> list[Conversation]:
    conversations = []
    for path in sorted(folder.glob("*.txt")):
        for number, source in enumerate(path.read_text(encoding="utf-8").split("===\n")[1:], 1):
            dialogue = Dialogue()
            for entry in re.split(r"\n(?=\S)", source.strip()):
                dialogue.add(re.sub(r"\n {1,2}", "\n", entry).strip())
            conversations.append(Conversation(f"{path.stem}/{number}", dialogue.turns, dialogue.labels))
    return conversations


class Dialogue:
    def __init__(self) -> None:
        self.turns: list[Json] = []
        self.labels: list[Label] = []
        self.named: dict[str, Label] = {}

    def add(self, entry: str) -> None:
        lead, _, rest = entry.partition(" ")
        match lead:
            case "P:":
                self.speak("person", rest, [])
            case "Q:":
                self.speak("person", rest, ["queued"])
            case "A:":
                self.speak("assistant", rest, [])
            case "!":
                self.speak("person", "", [{"shell": {"command": rest}}])
            case "compact":
                self.speak("injected", "", ["compacted"])
            case "$" | "$!":
                self.call({"name": "Bash", "effect": "runs", "command": rest}, failed=lead == "$!")
            case "edit" | "read":
                self.call({"name": lead.title(), "effect": "writes" if lead == "edit" else "reads", "paths": [rest]})
            case "=>":
                end, *names = rest.split()
                for name in names:
                    self.end(name, end)
            case _:
                raise SystemExit(f"a written dialogue has a line that is not in the format: {entry}")

    def speak(self, origin: str, source: str, events: list[object]) -> None:
        position = len(self.turns)
        for kind, name, quote in LABEL.findall(source):
            self.named[name] = Label(*KINDS[kind], None, quote, position)
            self.labels.append(self.named[name])
        author, text = "you" if origin == "person" else "agent", LABEL.sub(r"\3", source)
        turn = {"id": str(position), "anchor": position, "origin": origin, "author": author}
        self.turns.append({**turn, "text": text, "events": events})

    def call(self, call: Json, failed: bool = False) -> None:
        # A host writes a message's words and its call as one turn.
        if not self.turns or self.turns[-1]["origin"] != "assistant":
            self.speak("assistant", "", [])
        name = str(len(self.turns))
        self.turns[-1]["events"].append({"call": {"call": name, **call}})
        events: list[object] = [{"result": {"call": name, "failed": failed}}]
        if not failed and (commit := re.search(r"git commit(?:.*?\"(.*)\")?", call.get("command", ""))):
            events.append({"commit": {"sha": name, "subject": commit[1] or ""}})
        self.speak("external", "", events)

    def end(self, name: str, end: str) -> None:
        label, position = self.named[name], len(self.turns) - 1
        if label.until is None:
            label.outcome, label.until = OUTCOMES[end], position
        if label.kind == "ask" and end in ("yes", "answered"):
            label.is_yes = end == "yes"
        if label.kind == "ask" and end == "yes":
            self.named[name] = Label("agreement", None, None, label.quote, position)
            self.labels.append(self.named[name])
