"""treegen's learner as scikit-learn estimators. It needs the `sklearn` extra.

A fitted estimator's `brain_` is an ordinary brain, to print with `to_source()` or compile with `build()`.
"""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_array, check_consistent_length, check_is_fitted, validate_data

from treegen.api.prediction import TableNotice, decide_rows
from treegen.api.training import train
from treegen.arrays import Array
from treegen.batch import Decisions
from treegen.learn.names import unused_name
from treegen.learn.options import Task
from treegen.learn.trees import Algorithm, Criterion
from treegen.tables import Column, ReadOptions, Table, read_table

__all__ = ["TreegenClassifier", "TreegenRegressor"]

_MOST_COPIES = 200_000


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __init__(
        self,
        algorithm: Algorithm = "auto",
        *,
        criterion: Criterion | None = None,
        max_leaves: int | None = None,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        min_samples_leaf: int = 1,
        categorical: Sequence[str | int] = (),
        random_state: Any = 0,
    ) -> None:
        self.algorithm = algorithm
        self.criterion = criterion
        self.max_leaves = max_leaves
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.categorical = categorical
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _columns(self, X: Any, reset: bool) -> dict[str, Any]:
        if _has_text_columns(X):
            validate_data(self, X, reset=reset, skip_check_array=True)
            columns = [X[name] for name in X.columns]
        else:
            columns = list(validate_data(self, X, reset=reset, ensure_all_finite="allow-nan").T)
        names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(len(columns))])
        return dict(zip(names, columns, strict=True))

    def _target(self, y: Any) -> Array:
        target: Array = validate_data(self, y=y, reset=False)
        return target

    def _fit(self, columns: dict[str, Any], target: Column, weights: Array | None, task: Task) -> None:
        names = list(columns)
        categorical = [each if isinstance(each, str) else names[each] for each in self.categorical]
        table = read_table(columns, ReadOptions(match_case=True), categorical=categorical)
        features, taken = list(table.columns), set(table.columns)
        extra = [Column(unused_name("target", taken), target.kind, target.values, target.categories)]
        if weights is not None:
            extra.append(Column(unused_name("weight", taken), "float", weights))
        table = Table(table.name, table.size, {**table.columns, **{column.name: column for column in extra}})
        # scikit-learn takes a weight of 3 as three rows. Those are more evidence for a split than one row.
        if (
            weights is not None
            and (weights == np.abs(np.round(weights))).all()
            and weights.sum() <= _MOST_COPIES
        ):
            table, weights = table.take(np.repeat(np.arange(table.size), weights.astype(np.intp))), None
        settings = {name: value for name, value in self.get_params().items() if name != "categorical"}
        state = settings.pop("random_state")
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", TableNotice)
            self.brain_ = train(
                table,
                extra[0].name,
                task=task,
                keep=features,
                drop=[column.name for column in extra[1:]],  # whoever builds X has chosen the features
                weight=None if weights is None else extra[1].name,
                name="Model",
                seed=state if isinstance(state, int) else int(check_random_state(state).randint(2**31 - 1)),
                **settings,
            )

    def _decide(self, columns: dict[str, Any]) -> Decisions:
        table = read_table(columns, ReadOptions(match_case=True), brain=self.brain_.ir)
        return decide_rows(self.brain_.ir, table)[0]


class TreegenClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """The parameters are those of `treegen.train`. X may have NaN, and a data frame may have text columns."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y, columns = self._target(y), self._columns(X, reset=True)
        check_classification_targets(y)
        weights = _weights(sample_weight, columns, y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        taken: set[str] = set()
        names = tuple(unused_name(str(label) or "empty", taken) for label in self.classes_)
        self._fit(columns, Column("", "category", codes, names), weights, "classify")

        brain = self.brain_.ir
        position = {name: at for at, name in enumerate(names)}
        class_of_action = np.array([position[name] for name in brain.action_named])
        class_of_rule = class_of_action[Decisions(brain, np.arange(len(brain.rules) + 1), {}).action]
        shares = np.zeros((len(class_of_rule), len(names)))
        np.add.at(shares, (self._decide(columns).rule, codes), 1.0 if weights is None else weights)
        # A trace more for the rule's own class settles ties, and leaves with no rows, as the rules do.
        shares[np.arange(len(shares)), class_of_rule] += np.maximum(shares.sum(axis=1) * 1e-9, 1e-300)
        self._class_of_rule, self._shares = class_of_rule, shares / shares.sum(axis=1, keepdims=True)
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        labels: Array = self.classes_[self._class_of_rule][self._decide(self._columns(X, reset=False)).rule]
        return labels

    def predict_proba(self, X: Any) -> Array:
        """The share of each class among the training rows that the same rule decided."""
        check_is_fitted(self)
        shares: Array = self._shares[self._decide(self._columns(X, reset=False)).rule]
        return shares


class TreegenRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """The parameters are those of `treegen.train`. X may have NaN, and a data frame may have text columns."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        y, columns = self._target(y).astype(np.float64), self._columns(X, reset=True)
        self._fit(columns, Column("", "float", y), _weights(sample_weight, columns, y), "regress")
        self._mean = float(y.mean())
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        values = self._decide(self._columns(X, reset=False)).value.astype(np.float64)
        return np.where(np.isnan(values), self._mean, values)  # a formula may meet a gap that is new


def _has_text_columns(X: Any) -> bool:
    return hasattr(X, "columns") and any(np.asarray(X[name][:1]).dtype.kind in "OUT" for name in X.columns)


def _weights(given: Any, columns: dict[str, Any], y: Array) -> Array | None:
    check_consistent_length(next(iter(columns.values())), y)
    if given is None:
        return None
    weights: Array = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != y.shape:
        raise ValueError(f"sample_weight has the shape {weights.shape}, and {y.shape} was expected")
    if not weights.any():
        raise ValueError("sample_weight must hold at least one weight that is not zero")
    return weights
