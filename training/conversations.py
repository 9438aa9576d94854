"""Labelled conversations, with every label placed among the turns that the readers see."""

import csv
import gzip
import json
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Label:
    kind: str
    """ask, promise, problem, dropped or agreement."""
    weight: str | None
    form: str | None
    quote: str
    position: int
    outcome: str = "open"
    until: int | None = None
    """The position of the turn that ended it."""
    is_yes: bool | None = None

    def is_open_after(self, position: int) -> bool:
        return self.until is None or self.until > position


@dataclass
class Conversation:
    name: str
    turns: list[Json]
    labels: list[Label]
    project: str | None = None
    """None for a written dialogue."""
    cuts: list[int] = field(default_factory=list)
    """How many turns there are at each hand-back."""
    truth: Json = field(default_factory=dict)
    """The corpus's own labels file, for its scorer."""


def load_corpus(folder: Path, tracer: Path) -> list[Conversation]:
    with (folder.parent / "SOURCES.tsv").open(encoding="utf-8") as sources:
        rows = [row for row in csv.DictReader(sources, delimiter="\t") if row["part"] == folder.name == "train"]
    if not rows:
        raise SystemExit(f"{folder} is not the corpus's training part; name its `train` folder")
    return [load(folder, row["name"], row["repository"], tracer) for row in sorted(rows, key=lambda row: row["name"])]


def load(folder: Path, name: str, project: str, tracer: Path) -> Conversation:
    truth = json.loads((folder / f"{name}.labels.json").read_text(encoding="utf-8"))
    owed = [label for label in truth["labels"] if label["kind"] not in ("rule", "claim")]
    ends = {label[key] + 1 for label in owed for key in ("line", "until_line") if label[key] is not None}
    lines = sorted(ends | {cut["lines"] for cut in truth["cuts"]})
    with tempfile.NamedTemporaryFile() as transcript:
        transcript.write(gzip.decompress((folder / f"{name}.jsonl.gz").read_bytes()))
        transcript.flush()
        parsed = json.loads(subprocess.check_output([tracer, "turns", transcript.name, *map(str, lines)]))
    turns, count = parsed["turns"], dict(zip(lines, parsed["counts"], strict=True))
    labels = []
    for label in owed:
        near = count[label["line"] + 1] - 1
        holders = [at for at, turn in enumerate(turns) if label["quote"] in turn.get("text", "")]
        position = min(holders, key=lambda at: abs(at - near), default=near)
        until = None if label["until_line"] is None else count[label["until_line"] + 1] - 1
        weight, form = label.get("weight"), label.get("form")
        labels.append(Label(label["kind"], weight, form, label["quote"], position, label["outcome"], until))
    return Conversation(name, turns, labels, project, [count[cut["lines"]] for cut in truth["cuts"]], truth)
