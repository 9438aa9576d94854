"""Times `owed causal query` beside WhatIf (`pip install counterfactuals==1.0.2`) in one run.

    python peer.py target/dist/owed MODEL.json...

A model file holds one case, with its `expected` answer. Ours is the CPU time of the whole process, start and loading
included. The peer's is the CPU time to build its program and answer, imports and translation excluded. Exits with 1 if
an answer is wrong or a target is missed.
"""

import argparse
import ast
import importlib
import json
import os
import re
import statistics
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

RATIO_MIN = 20
MEGABYTES_MAX = 300
TOLERANCE = 1e-9
RUNS = 5
# The peer recurses once for each level of its diagram.
STACK_BYTES = 1 << 30


def time_owed(owed: Path, model: Path) -> tuple[float, float, float]:
    """The answer, the median CPU seconds and the peak megabytes."""
    seconds, megabytes, answer = [], 0.0, 0.0
    for _ in range(RUNS):
        command = [str(owed), "causal", "query", "--json", str(model)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, env={}) as process:
            assert process.stdout is not None
            answer = json.load(process.stdout)["probability"]
            usage = os.wait4(process.pid, 0)[2]
        seconds.append(usage.ru_utime + usage.ru_stime)
        megabytes = max(megabytes, usage.ru_maxrss / 1024)
    return answer, statistics.median(seconds), megabytes


def problog(model: dict[str, Any], atoms: dict[str, str], asked: set[str]) -> str:
    """The model as a ProbLog program. Our equations are Python expressions once their names are plain."""
    rules = []
    for name, chance in model["inputs"].items():
        # It can observe and set only derived atoms.
        atom = atoms[name]
        rules.append(f"{chance:.20f}::u{atom}. {atom} :- u{atom}." if name in asked else f"{chance:.20f}::{atom}.")

    def literal(node: ast.expr) -> str:
        if isinstance(node, ast.Name):
            return node.id
        if isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Name):
            return f"\\+{node.operand.id}"
        head = f"h{len(rules)}"
        rules.append("")
        define(head, node.operand if isinstance(node, ast.UnaryOp) else node)
        return f"\\+{head}" if isinstance(node, ast.UnaryOp) else head

    def operands(node: ast.expr, operator: type[ast.boolop]) -> list[ast.expr]:
        return node.values if isinstance(node, ast.BoolOp) and isinstance(node.op, operator) else [node]

    def define(head: str, node: ast.expr) -> None:
        for term in operands(node, ast.Or):
            body = ", ".join(literal(factor) for factor in operands(term, ast.And))
            rules.append(f"{head} :- {body}.")

    for name, equation in model["equations"].items():
        plain = re.sub(r"[^\s()]+", lambda word: atoms.get(word[0], word[0]), equation)
        define(atoms[name], ast.parse(plain, mode="eval").body)
    return "\n".join(rules)


def time_peer(case: dict[str, Any]) -> tuple[float, float]:
    """The answer and the CPU seconds, with those of the programs that it starts."""
    whatif = importlib.import_module("counterfactuals.counterfactualprogram")
    model, query = case["model"], case["query"]
    atoms = {name: f"v{number}" for number, name in enumerate([*model["inputs"], *model["equations"]])}
    program = problog(model, atoms, {*query["evidence"], *query["intervention"], query["outcome"]})
    # Its flag says whether an atom is negated.
    setting, evidence = ({atoms[k]: not v for k, v in query[key].items()} for key in ("intervention", "evidence"))
    answers: list[float] = []

    def ask() -> None:
        built = whatif.CounterfactualProgram(program, [])
        answers.extend(built.single_query(setting, evidence, [atoms[query["outcome"]]], strategy="pysdd"))

    threading.stack_size(STACK_BYTES)
    thread = threading.Thread(target=ask)
    start = sum(os.times()[:4])
    thread.start()
    thread.join()
    return float(answers[0]), sum(os.times()[:4]) - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("owed", type=Path)
    parser.add_argument("models", type=Path, nargs="+")
    parser.add_argument("--peer-bytes-max", type=int, default=1 << 20, help="leave the peer out on larger models")
    arguments = parser.parse_args()
    # Ours first: a child's peak memory starts from its parent's.
    ours = [time_owed(arguments.owed.resolve(), model) for model in arguments.models]
    passed = True
    for model, (answer, seconds, megabytes) in zip(arguments.models, ours, strict=True):
        case = json.loads(model.read_text())
        errors = [abs(answer - case["expected"])]
        line = f"{model.stem:14} owed {seconds * 1000:6.1f} ms {megabytes:4.0f} MB"
        if model.stat().st_size <= arguments.peer_bytes_max:
            peer_answer, peer_seconds = time_peer(case)
            errors.append(abs(peer_answer - case["expected"]))
            line += f"  peer {peer_seconds:5.2f} s  {peer_seconds / seconds:4.0f} times"
            passed &= peer_seconds / seconds >= RATIO_MIN
        passed &= max(errors) < TOLERANCE and megabytes < MEGABYTES_MAX
        print(f"{line}  worst error {max(errors):.0e}", flush=True)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
