"""Has the real readers read the conversations, so that training sees the very features that the binary will."""

import json
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from conversations import Conversation, Json
from weights import Weights

FOLDS = 6


@dataclass
class Reading:
    conversation: Conversation
    fold: int
    samples: dict[str, list[list[Any]]]
    """For each wording or question: the position, the subject, and the keys or the features."""
    columns: dict[str, list[Json]]
    lists: dict[str, list[str]]
    items: dict[str, Json]


class Readers:
    """Reads each conversation with the weights of its fold, which were trained without its project."""

    def __init__(self, conversations: list[Conversation], tracer: Path, scratch: Path) -> None:
        self.tracer, self.scratch = tracer, scratch
        self.folds: list[list[tuple[Conversation, Path]]] = [[] for _ in range(FOLDS)]
        fold_of = deal_projects(conversations)
        for number, conversation in enumerate(conversations):
            path = scratch / f"{number}.json"
            path.write_text(json.dumps({"turns": conversation.turns, "cuts": conversation.cuts}), encoding="utf-8")
            fold = fold_of[conversation.project] if conversation.project else number % FOLDS
            self.folds[fold].append((conversation, path))

    def read(self, weights: list[Weights]) -> list[Reading]:
        with ThreadPoolExecutor(2) as pool:
            return [reading for fold in pool.map(self.read_fold, range(FOLDS), weights) for reading in fold]

    def read_fold(self, fold: int, weights: Weights) -> list[Reading]:
        path = self.scratch / f"weights-{fold}.bin"
        path.write_bytes(weights.encode())
        lines = subprocess.check_output([self.tracer, "read", path, *(file for _, file in self.folds[fold])])
        readings = []
        for (conversation, _), line in zip(self.folds[fold], lines.splitlines(), strict=True):
            trace, samples = json.loads(line), defaultdict(list)
            for position, name, subject, *inputs in trace["samples"]:
                samples[name].append([position, subject.get("item") or subject["words"], *inputs])
            items = {item["id"]: item for item in trace["items"]}
            readings.append(Reading(conversation, fold, samples, trace["columns"], trace["lists"], items))
        return readings


def deal_projects(conversations: list[Conversation]) -> dict[str, int]:
    """Gives each project a fold, the largest first, so that the folds hold about as many hand-backs."""
    sizes: dict[str, int] = defaultdict(int)
    for conversation in conversations:
        if conversation.project:
            sizes[conversation.project] += len(conversation.cuts)
    loads, folds = [0] * FOLDS, {}
    for project in sorted(sizes, key=lambda project: (-sizes[project], project)):
        folds[project] = loads.index(min(loads))
        loads[folds[project]] += sizes[project]
    return folds
