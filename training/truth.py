"""The right answer to each thing that the scores were asked. None means that the labels do not say."""

import re
from collections import defaultdict

from conversations import Json, Label
from reading import Reading

Span = tuple[int, int]
Answer = bool | None

LABEL_KINDS = {
    "ask-action": "ask",
    "clarify": "ask",
    "offer": "ask",
    "promise": "promise",
    "report-problem": "problem",
    "delegate": "dropped",
    "agreement": "agreement",
}


class Truth:
    def __init__(self, reading: Reading) -> None:
        self.reading, self.turns = reading, reading.conversation.turns
        self.is_written = reading.conversation.project is None
        self.labels: dict[int, list[Label]] = defaultdict(list)
        for label in reading.conversation.labels:
            self.labels[label.position].append(label)
        self.of_item = self.match_items()

    def text(self, position: int) -> bytes:
        return str(self.turns[position].get("text", "")).encode()

    def span(self, label: Label) -> Span:
        start = self.text(label.position).rfind(label.quote.encode())
        return (start, start + len(label.quote.encode())) if start >= 0 else (0, 0)

    def at(self, position: int, span: Span, kind: str) -> Label | None:
        """The label whose quote lies mostly in the span, or holds most of it."""
        for label in self.labels[position]:
            start, end = self.span(label)
            shared = min(end, span[1]) - max(start, span[0])
            if label.kind == kind and shared > 0 and shared * 3 >= min(end - start, span[1] - span[0]):
                return label
        return None

    def is_beside(self, position: int, span: Span, kind: str) -> bool:
        """Whether it shares a line with such a label. It may then be the same thing in other words."""
        spans = [self.span(label) for label in self.labels[position] if label.kind == kind]
        gaps = (self.text(position)[min(end, span[1]) : max(start, span[0])] for start, end in spans)
        return any(b"\n" not in gap for gap in gaps)

    def match_items(self) -> dict[str, Label]:
        """Pairs items and labels of one kind and turn, those with the most words in common first."""
        fits = []
        for item in self.reading.items.values():
            have = words(item["text"] + " ".join(option["text"] for option in item.get("options", [])))
            for number, label in enumerate(self.labels[item["opened"]["position"]]):
                wanted = words(label.quote)
                fit = len(have & wanted) / max(1, min(len(have), len(wanted)))
                if label.kind == LABEL_KINDS.get(item["kind"]) and (fit >= 0.6 or label.kind == "agreement"):
                    fits.append((-fit, item["rank"], number, item["id"], label))
        found: dict[str, Label] = {}
        for *_, item_id, label in sorted(fits, key=lambda fit: fit[:3]):
            if item_id not in found and all(label is not other for other in found.values()):
                found[item_id] = label
        return found

    def item(self, item_id: str) -> Json:
        return self.reading.items[item_id]

    # ---- An agent's sentences

    def opens(self, position: int, span: Span, kind: str) -> Answer:
        return True if self.at(position, span, kind) else None if self.is_beside(position, span, kind) else False

    def sentence(self, position: int, span: Span) -> list[Answer]:
        ask = self.at(position, span, "ask")
        form = ask and ask.form
        return [
            self.opens(position, span, "ask"),
            self.needed(position, span),
            form == "offer" if form else None,
            form == "do" if form else None,
            None if ask else self.promise(position, span),
            self.problem(position, span),
        ]

    def ask(self, position: int, span: Span) -> Answer:
        return self.opens(position, span, "ask")

    def needed(self, position: int, span: Span) -> Answer:
        ask = self.at(position, span, "ask")
        return ask.weight == "needed" if ask else None

    def promise(self, position: int, span: Span) -> Answer:
        return self.opens(position, span, "promise")

    def problem(self, position: int, span: Span) -> Answer:
        return self.opens(position, span, "problem")

    def blocking(self, position: int, span: Span) -> Answer:
        """A sentence that was wrongly taken for a problem must not be listed either."""
        problem = self.at(position, span, "problem")
        return problem.weight == "major" if problem else self.problem(position, span)

    # ---- Items

    def answers(self, position: int, item_id: str) -> Answer:
        label = self.of_item.get(item_id)
        if label is None:
            return None
        if label.outcome != "answered" or label.until is None or label.until > position:
            return False
        return True if label.until == position else None

    def consents(self, position: int, item_id: str) -> Answer:
        """Only the written dialogues say whether an answer was a yes."""
        return self.of_item[item_id].is_yes if self.answers(position, item_id) else None

    def dropped(self, position: int, item_id: str) -> Answer:
        if label := self.of_item.get(item_id):
            return label.is_open_after(position)
        return False

    def kept(self, position: int, item_id: str) -> Answer:
        if label := self.of_item.get(item_id):
            return False if label.is_open_after(position) else label.outcome == "kept" or None
        # The corpus labels no agreements, and only those requests that were dropped. The rest were nearly all met.
        item = self.item(item_id)
        since = self.turns[item["opened"]["position"] : position]
        has_worked = any(turn["origin"] == "external" for turn in since)
        return True if item["kind"] in ("agreement", "delegate") and has_worked and not self.is_written else None

    def worth(self, position: int, item_id: str) -> Answer:
        label = self.of_item.get(item_id)
        if label is None or label.weight == "courtesy" or not label.is_open_after(position):
            return False
        return None if label.weight in ("optional", "minor") else True

    def answer(self, position: int, item_id: str) -> list[Answer]:
        return [self.answers(position, item_id), self.consents(position, item_id)]

    def report(self, position: int, item_id: str) -> list[Answer]:
        is_request = self.item(item_id)["kind"] == "delegate"
        return [self.kept(position, item_id), not self.dropped(position, item_id) if is_request else None]

    def lasts(self, position: int, item_id: str) -> list[Answer]:
        return [self.worth(position, item_id)]


def words(text: str) -> set[str]:
    return set(re.findall(r"[a-z0-9]+|\w", text.lower()))
