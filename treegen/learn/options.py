"""Everything that a user can ask of training, checked once for the command and the API alike."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from numbers import Integral
from typing import Literal, get_args

from treegen.diagnostics import Diagnostic, TreegenError, listing
from treegen.learn.trees import Algorithm, Criterion, FittedTree, Settings, Tuning

Task = Literal["classify", "regress"]
Binning = Literal["quantile", "width"]

MAX_BINS = 255
_CHOICES = {"task": Task, "algorithm": Algorithm, "criterion": Criterion, "binning": Binning}
_LEAST = {
    "max_leaves": 1,
    "max_depth": 0,
    "min_samples_split": 2,
    "min_samples_leaf": 1,
    "bins": 2,
    "folds": 0,
    "seed": 0,
}


class UsageError(TreegenError):
    """The options are wrong whatever the data is."""

    def __init__(self, message: str) -> None:
        super().__init__(Diagnostic(message))


@dataclass(frozen=True)
class Options:
    """Each field is the flag of the same name, but `arguments`, which are the targets after the first."""

    target: str
    arguments: Sequence[str] = ()
    drop: Sequence[str] = ()
    keep: Sequence[str] = ()
    categorical: Sequence[str] = ()
    derive: Sequence[str] = ()
    task: Task | None = None
    algorithm: Algorithm = "auto"
    criterion: Criterion | None = None
    max_leaves: int | None = None
    max_depth: int | None = None
    min_samples_split: int = 2
    min_samples_leaf: int = 1
    label_bins: Sequence[float] | None = None
    bins: int | None = None
    binning: Binning = "quantile"
    group: str | None = None
    weight: str | None = None
    balanced: bool = False
    choose: bool = False
    pairs: bool = True
    memory: bool = False
    tree: str | None = None
    name: str | None = None
    seed: int = 0
    folds: int | None = None
    compare: bool = False
    trace: bool = False
    start: FittedTree | None = None  # no flag: the best tree of imitation's earlier rounds
    tuning: Tuning | None = None  # no flag: what cross-validation chose, which the held-out folds share
    effort: float = 1.0  # no flag: the held-out estimate and imitation make many fits, and spend less on each

    def __post_init__(self) -> None:
        for field, choices in _CHOICES.items():
            if getattr(self, field) not in (None, *get_args(choices)):
                raise UsageError(f"{_flag(field)} must be one of {listing(get_args(choices))}")
        for field, least in _LEAST.items():
            value = getattr(self, field)
            if value is not None and not (isinstance(value, Integral) and int(value) >= least):
                raise UsageError(f"{_flag(field)} must be a whole number of at least {least}, not {value!r}")
        if self.target in self.arguments or len(set(self.arguments)) < len(self.arguments):
            raise UsageError("each --target must be another column")
        if self.arguments and (self.label_bins is not None or self.compare):
            raise UsageError("--label-bins and --compare take only one --target")
        if self.folds == 1:
            raise UsageError("--folds must be 2 or more, or 0 for no held-out estimate")
        if (self.bins or 0) > MAX_BINS:
            raise UsageError(f"--bins may be at most {MAX_BINS}")
        if self.name == "" or self.tree == "":
            raise UsageError("--name and --tree cannot be empty")
        if (edges := self.label_bins) is not None:
            if len(edges) < 3 or not all(-math.inf < a < b < math.inf for a, b in pairwise(edges)):
                raise UsageError("--label-bins takes three or more rising edges, such as -1,0,1")
            if self.criterion == "mse":
                raise UsageError("--label-bins scores splits by buckets, so --criterion cannot be mse")
        if (numbers := self.asking_for("regress")) and (classes := self.asking_for("classify")):
            raise UsageError(f"{numbers} is for a target of numbers, and {classes} for one of classes")

    def asking_for(self, task: Task) -> str:
        """A given flag that makes sense only for this task, or nothing."""
        if self.task == task:
            return f"--task {task}"
        if task == "classify":
            return next((_flag(each) for each in ("balanced", "choose", "memory") if getattr(self, each)), "")
        if self.label_bins is not None:
            return "--label-bins"
        return "--criterion mse" if self.criterion == "mse" else ""

    @property
    def settings(self) -> Settings:
        return Settings(
            algorithm=self.algorithm,
            criterion=self.criterion,
            max_leaves=self.max_leaves,
            max_depth=self.max_depth,
            min_samples_split=self.min_samples_split,
            min_samples_leaf=self.min_samples_leaf,
            label_bins=None if self.label_bins is None else tuple(map(float, self.label_bins)),
            mixed_leaves=self.choose,
            pairs=self.pairs,
            effort=self.effort,
            start=self.start,
            tuning=self.tuning,
        )


def _flag(field: str) -> str:
    return "--" + field.replace("_", "-")
