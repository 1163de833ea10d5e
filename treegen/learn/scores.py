"""How well decisions agree with recorded ones, as plain data that reports and pictures share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from treegen.arrays import Array

_Z_95 = 1.959964


@dataclass(frozen=True)
class ActionScores:
    rows: int
    accuracy: float
    interval: tuple[float, float]  # holds the true accuracy with 95% confidence
    baseline: float  # the accuracy of always giving `baseline_label`
    baseline_label: str
    balanced_accuracy: float  # the mean recall of the labels that were recorded
    labels: list[str]
    recall: dict[str, float | None]  # None where the label was never recorded
    precision: dict[str, float | None]  # None where it was never decided
    confusion: list[list[int]]  # rows, as [recorded][decided], in the order of `labels`


@dataclass(frozen=True)
class NumberScores:
    rows: int
    rmse: float
    interval: tuple[float, float]  # holds the true RMSE with 95% confidence
    baseline: float  # the RMSE of always giving the mean
    mae: float
    r2: float | None  # None where the recorded numbers are all equal
    undecided: int  # rows left out because their result was not a finite number


Scores = ActionScores | NumberScores


def score_actions(
    labels: Sequence[str],
    recorded: Array,
    decided: Array,
    weights: Array | None = None,
    groups: Array | None = None,
) -> ActionScores:
    """`recorded` and `decided` are positions in `labels`. Rows of one group count as related evidence."""
    count = len(labels)
    cells = recorded.astype(np.intp) * count + decided
    confusion = np.bincount(cells, minlength=count**2).reshape(count, count)
    mass = confusion if weights is None else np.bincount(cells, weights, count**2).reshape(count, count)
    by_recorded, by_decided, hits = mass.sum(axis=1), mass.sum(axis=0), mass.diagonal()
    accuracy, variance = _mean_and_variance(recorded == decided, weights, groups)
    evidence = len(recorded) if weights is None else float(weights.sum() ** 2 / (weights @ weights))
    if variance > 0:
        evidence = min(evidence, accuracy * (1 - accuracy) / variance)
    recall = _shares(labels, hits, by_recorded)
    return ActionScores(
        rows=len(recorded),
        accuracy=accuracy,
        interval=_wilson_interval(accuracy, evidence),
        baseline=float(by_recorded.max() / by_recorded.sum()),
        baseline_label=labels[int(by_recorded.argmax())],
        balanced_accuracy=float(np.mean([share for share in recall.values() if share is not None])),
        labels=list(labels),
        recall=recall,
        precision=_shares(labels, hits, by_decided),
        confusion=confusion.tolist(),
    )


def score_numbers(
    recorded: Array, decided: Array, weights: Array | None = None, groups: Array | None = None
) -> NumberScores:
    """At least one decided number must be finite."""
    finite = np.isfinite(decided)
    # Results are 32-bit, so a recorded 0.4 is met exactly by the 32-bit 0.4.
    truth = recorded[finite].astype(np.float32).astype(np.float64)
    weights, groups = (None if each is None else each[finite] for each in (weights, groups))
    errors = decided[finite].astype(np.float32) - truth
    squared, variance = _mean_and_variance(errors**2, weights, groups)
    margin = _Z_95 * math.sqrt(variance)
    spread = float(np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights))
    return NumberScores(
        rows=len(truth),
        rmse=math.sqrt(squared),
        interval=(math.sqrt(max(squared - margin, 0)), math.sqrt(squared + margin)),
        baseline=math.sqrt(spread),
        mae=float(np.average(np.abs(errors), weights=weights)),
        r2=1 - squared / spread if truth.min() < truth.max() else None,
        undecided=len(recorded) - len(truth),
    )


def _shares(labels: Sequence[str], hits: Array, totals: Array) -> dict[str, float | None]:
    return {
        label: float(hit / total) if total else None
        for label, hit, total in zip(labels, hits, totals, strict=True)
    }


def _mean_and_variance(values: Array, weights: Array | None, groups: Array | None) -> tuple[float, float]:
    """A weighted mean, and the variance of that mean when whole groups are the independent samples."""
    mean = float(np.average(values, weights=weights))
    deviations = (values - mean) * (1 / len(values) if weights is None else weights / weights.sum())
    if groups is not None and (count := np.count_nonzero(np.bincount(groups))) > 1:
        deviations = np.bincount(groups, deviations) * math.sqrt(count / (count - 1))
    return mean, float(np.square(deviations).sum())


def _wilson_interval(share: float, samples: float) -> tuple[float, float]:
    """Unlike `share ± z·error`, it does not claim certainty after a few rows that were all right."""
    extra = _Z_95**2 / samples
    half = math.sqrt(extra * share * (1 - share) + extra**2 / 4)
    low, high = ((share + extra / 2 + side) / (1 + extra) for side in (-half, half))
    return max(min(low, share), 0.0), min(max(high, share), 1.0)
