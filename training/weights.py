"""Lays weights out as crates/readers/src/score/weights.rs reads them."""

import struct
from dataclasses import dataclass, field

from conversations import Json

HEADS = 6
STEP = 1 / 32
ROWS = 1 << 16
DEPTH = 4
SPLITS = (1 << DEPTH) - 1


@dataclass
class Forest:
    threshold: float
    start: float = 0.0
    names: list[str] = field(default_factory=list)
    trees: list[Json] = field(default_factory=list)
    """As LightGBM dumps them."""


@dataclass
class Weights:
    forests: dict[str, Forest]
    tables: dict[str, dict[int, list[float]]] = field(default_factory=dict)
    """For each wording, the heads' weights for each key."""

    def encode(self) -> bytes:
        rows = {key: row for table in self.tables.values() for key, row in table.items()}
        return encode_rows(rows) + b"".join(map(encode_forest, self.forests.values()))


def encode_rows(rows: dict[int, list[float]]) -> bytes:
    """Where both of a key's places are taken, the weightier keys have them."""
    table = [bytes(2 + HEADS)] * ROWS
    for key, row in sorted(rows.items(), key=lambda entry: (-max(map(abs, entry[1])), entry[0])):
        steps = [max(-127, min(127, round(weight / STEP))) for weight in row + [0.0] * (HEADS - len(row))]
        free = [place for place in (key % ROWS, key % ROWS ^ 1) if not any(table[place])]
        if free and any(steps):
            table[free[0]] = struct.pack(f"<H{HEADS}b", key >> 16, *steps)
    return b"".join(table)


def encode_forest(forest: Forest) -> bytes:
    names = 0
    for byte in "".join(forest.names).encode():
        names = (names * 31 + byte) % (1 << 32)
    header = struct.pack("<IIff", len(forest.trees), names, forest.threshold, forest.start)
    return header + b"".join(map(encode_tree, forest.trees))


def encode_tree(root: Json) -> bytes:
    """A leaf above the last level is repeated below it, so that every walk takes the same number of steps."""
    nodes = [root]
    for parent in range(SPLITS):
        nodes += [nodes[parent].get(side, nodes[parent]) for side in ("left_child", "right_child")]
    features = [node.get("split_feature", 0) for node in nodes[:SPLITS]]
    bounds = [node.get("threshold", 0.0) for node in nodes[:SPLITS]]
    values = [node.get("leaf_value", node.get("internal_value")) for node in nodes]
    return struct.pack(f"<{SPLITS}Bx{SPLITS}f{len(nodes)}f", *features, *bounds, *values)
