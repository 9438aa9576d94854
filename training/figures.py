"""Prints how well the readers do on projects that their weights never saw."""

import runpy
from collections import Counter
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

from conversations import Json
from reading import Reading

BANDS = [0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01]


def print_calibration(scores: dict[str, list[tuple[float, bool]]]) -> None:
    print("The share of rows that were true, by probability")
    print(f"{'':10}" + "".join(f"{f'from {low}':>14}" for low in BANDS[:-1]))
    for question, rows in scores.items():
        bands = [[truth for score, truth in rows if low <= score < high] for low, high in pairwise(BANDS)]
        cells = [f"{sum(band) / len(band):.2f} of {len(band)}" if band else "" for band in bands]
        print(f"{question:10}" + "".join(f"{cell:>14}" for cell in cells))


def print_list_figures(readings: list[Reading], scorer: Path, with_mistakes: bool) -> None:
    """The corpus's own scorer judges, so these are its measures."""
    judges = runpy.run_path(str(scorer))
    asked: Counter[str] = Counter()
    right: Counter[str] = Counter()
    name = ""

    def add(measure: str, is_right: bool, text: str | None) -> None:
        asked[measure] += 1
        right[measure] += bool(is_right)
        if with_mistakes and text and not is_right:
            print(f"{name}\t{measure}\t{' '.join(text.split())[:160]}")

    for reading in (reading for reading in readings if reading.conversation.project):
        name, truth = reading.conversation.name, reading.conversation.truth
        for cut, count in zip(truth["cuts"], reading.conversation.cuts, strict=True):
            listed = [view(reading.items[item]) for item in reading.lists.get(str(count), [])]
            judges["judge_list"](truth["labels"], listed, cut, cut["prompt_at"], add)
        judges["judge_asks"](truth["labels"], [view(item) for item in reading.items.values()], add)
    print("\nCross-validated by project")
    for measure in [*judges["TARGETS"], *sorted(set(asked) - set(judges["TARGETS"]))]:
        print(f"{measure:30}{right[measure] / max(asked[measure], 1):.2f}  ({right[measure]}/{asked[measure]})")


def view(item: Json) -> Json:
    """As much of `owed read --json` as the scorer looks at."""
    closing = item["state"]["closed"] if isinstance(item["state"], dict) else {}
    at = datetime.fromtimestamp(item["opened"]["said"] / 1e6, UTC).isoformat()
    state = {"state": "closed" if closing else item["state"], "outcome": closing.get("outcome")}
    return {**item, **state, "at": at, "listed": True, "waits_on": item["holder"]["side"]}
