"""Fits one wording's linear model or one question's trees, once without each fold and once with all."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import lightgbm
import numpy as np
from numpy.typing import NDArray
from reading import FOLDS
from scipy import sparse
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from truth import Answer, Truth
from weights import DEPTH, Forest, Weights


@dataclass(frozen=True)
class Head:
    freedom: float
    """The inverse of how hard its weights are pulled to zero."""
    written_weight: float
    """How much a row of a written dialogue counts, beside a real one."""


@dataclass(frozen=True)
class Wording:
    name: str
    answers: Callable[[Truth, int, Any], list[Answer]]
    heads: list[Head]


@dataclass(frozen=True)
class Question:
    name: str
    answer: Callable[[Truth, int, Any], Answer]
    threshold: float
    trees: int
    written_weight: float
    start: float = 0.0
    """The share of the words' own odds that the trees start from. A rare kind has too few rows to learn that."""


def fit_wording(wording: Wording, truths: list[Truth], weights: list[Weights]) -> None:
    rows = [(truth, sample) for truth in truths for sample in truth.reading.samples[wording.name]]
    bags = [(np.array(words + signs), len(words)) for _, (_, _, words, signs) in rows]
    keys, columns = np.unique(np.concatenate([bag for bag, _ in bags]), return_inverse=True)
    damped = [np.where(np.arange(len(bag)) < words, max(words, 1) ** -0.25, 1.0) for bag, words in bags]
    starts = np.cumsum([0] + [len(bag) for bag, _ in bags])
    matrix = sparse.csr_matrix((np.concatenate(damped), columns, starts))
    matrix.sum_duplicates()
    answers = np.array([wording.answers(truth, sample[0], sample[1]) for truth, sample in rows], dtype=float)
    folds = np.array([truth.reading.fold for truth, _ in rows])
    sources = np.unique([truth.reading.conversation.name for truth, _ in rows], return_inverse=True)[1]
    is_written = np.array([truth.is_written for truth, _ in rows])
    for fold, fitted in enumerate(weights):
        shared = np.flatnonzero(conversations_with(matrix[folds != fold], sources[folds != fold]) > 1)
        inputs, heads = matrix[:, shared], []
        for answer, head in zip(answers.T, wording.heads, strict=True):
            known = (folds != fold) & ~np.isnan(answer)
            counts = np.where(is_written[known], head.written_weight, 1.0)
            model = LogisticRegression(
                C=head.freedom, fit_intercept=False, solver="liblinear", tol=1e-3, random_state=0
            )
            heads.append(model.fit(inputs[known], answer[known], sample_weight=counts).coef_[0])
        fitted.tables[wording.name] = dict(zip(keys[shared].tolist(), np.array(heads).T.tolist(), strict=True))


def conversations_with(matrix: Any, sources: NDArray[np.intp]) -> NDArray[np.intp]:
    """For each key, how many conversations have it. What only one has cannot carry over, and stays private."""
    owners = sparse.csr_matrix((np.ones(len(sources)), (sources, np.arange(len(sources)))))
    return np.asarray((owners @ matrix).getnnz(axis=0))


def fit_question(question: Question, truths: list[Truth], weights: list[Weights]) -> list[tuple[float, bool]]:
    """Returns the out-of-fold probability and the right answer of each real row, or with none of each written one."""
    asked = [(truth, sample) for truth in truths for sample in truth.reading.samples[question.name]]
    judged = [(truth, sample[2], question.answer(truth, sample[0], sample[1])) for truth, sample in asked]
    rows = [row for row in judged if row[2] is not None]
    columns = rows[0][0].reading.columns[question.name]
    inputs = np.array([features for _, features, _ in rows], dtype=np.float32)
    answers = np.array([answer for *_, answer in rows], dtype=bool)
    folds = np.array([truth.reading.fold for truth, *_ in rows])
    is_written = np.array([truth.is_written for truth, *_ in rows])
    settings = {
        "objective": "binary",
        "learning_rate": 0.06,
        "max_depth": DEPTH,
        "num_leaves": 10,
        "min_data_in_leaf": 12,
        "lambda_l2": 5.0,
        "feature_fraction": 0.4,
        "monotone_constraints": [column["trend"] for column in columns],
        "use_missing": False,
        "deterministic": True,
        "force_row_wise": True,
        "num_threads": 1,
        "seed": 0,
        "verbose": -1,
    }
    names, starts = [column["name"] for column in columns], question.start * inputs[:, 0]
    held_out = np.zeros(len(rows))
    for fold, fitted in enumerate(weights):
        seen = folds != fold
        counts = np.where(is_written[seen], question.written_weight, 1.0)
        known = lightgbm.Dataset(
            inputs[seen], answers[seen], weight=counts, init_score=starts[seen] if question.start else None
        )
        model = lightgbm.train(settings, known, question.trees)
        trees = [tree["tree_structure"] for tree in model.dump_model()["tree_info"]]
        fitted.forests[question.name] = Forest(question.threshold, question.start, names, trees)
        if fold < FOLDS and not seen.all():
            held_out[~seen] = expit(starts[~seen] + model.predict(inputs[~seen], raw_score=True))
    shown = is_written if is_written.all() else ~is_written
    return list(zip(held_out[shown].tolist(), answers[shown].tolist(), strict=True))
