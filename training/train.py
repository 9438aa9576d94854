"""Trains the readers' weights. docs/training.md gives the method, and `training/run` runs it."""

import argparse
import tempfile
from pathlib import Path

from conversations import load_corpus
from dialogues import load_dialogues
from figures import print_calibration, print_list_figures
from fitting import Head, Question, Wording, fit_question, fit_wording
from reading import FOLDS, Readers
from truth import Truth
from weights import Forest, Weights

# The heads are in the order of their answers in `Truth`.
SENTENCE = Wording("sentence", Truth.sentence, [Head(0.8, 0.8), *[Head(0.5, 0.7)] * 3, Head(1.5, 1.5), Head(1.5, 1.5)])
ANSWER = Wording("answer", Truth.answer, [Head(0.12, 0.7), Head(0.7, 1.0)])
REPORT = Wording("report", Truth.report, [Head(0.5, 1.0), Head(0.3, 1.0)])
ITEM = Wording("item", Truth.lasts, [Head(0.1, 0.3)])

# In the order of `Question` in crates/readers/src/score.rs.
QUESTIONS = [
    ASK := Question("ask", Truth.ask, threshold=0.42, trees=140, written_weight=0.5),
    NEEDED := Question("needed", Truth.needed, threshold=0.45, trees=60, written_weight=0.5),
    PROMISE := Question("promise", Truth.promise, threshold=0.45, trees=60, written_weight=1.0, start=0.8),
    PROBLEM := Question("problem", Truth.problem, threshold=0.25, trees=60, written_weight=1.5, start=0.8),
    BLOCKING := Question("blocking", Truth.blocking, threshold=0.6, trees=80, written_weight=1.0),
    ANSWERS := Question("answers", Truth.answers, threshold=0.6, trees=160, written_weight=0.8),
    CONSENTS := Question("consents", Truth.consents, threshold=0.5, trees=120, written_weight=1.0),
    DROPPED := Question("dropped", Truth.dropped, threshold=0.5, trees=120, written_weight=1.0),
    KEPT := Question("kept", Truth.kept, threshold=0.5, trees=120, written_weight=1.0),
    WORTH := Question("worth", Truth.worth, threshold=0.22, trees=100, written_weight=0.3),
]

# The conversations are read again before each stage, since what one stage decides is what the next is asked about.
# The later ones come twice: which items are still open at a turn depends on them too.
STAGES: list[list[Wording | Question]] = [
    [SENTENCE],
    [ASK, PROMISE, PROBLEM],
    [NEEDED, BLOCKING, ANSWER],
    [ANSWERS, REPORT],
    [CONSENTS, DROPPED, KEPT, ITEM],
    [WORTH, ANSWER, REPORT],
    [ANSWERS, CONSENTS, DROPPED, KEPT, ITEM],
    [WORTH],
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("tracer", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--mistakes", action="store_true", help="also print what was misjudged")
    given = parser.parse_args()
    conversations = load_corpus(given.corpus, given.tracer) + load_dialogues(Path(__file__).parent / "dialogues")
    # One set for each fold, and the last from everything. With no trees yet, every probability is a half.
    weights = [Weights({question.name: Forest(0.5) for question in QUESTIONS}) for _ in range(FOLDS + 1)]
    scores = {}
    with tempfile.TemporaryDirectory() as scratch:
        readers = Readers(conversations, given.tracer, Path(scratch))
        for stage in STAGES:
            truths = [Truth(reading) for reading in readers.read(weights)]
            for model in stage:
                if isinstance(model, Wording):
                    fit_wording(model, truths, weights)
                else:
                    scores[model.name] = fit_question(model, truths, weights)
        readings = readers.read(weights)
    given.weights.write_bytes(weights[FOLDS].encode())
    print_calibration(scores)
    print_list_figures(readings, given.corpus.parent.parent / "tools/score_list.py", given.mistakes)


if __name__ == "__main__":
    main()
