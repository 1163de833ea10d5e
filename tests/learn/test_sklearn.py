import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import treegen
from treegen.sklearn import TreegenClassifier, TreegenRegressor


@parametrize_with_checks([TreegenClassifier(), TreegenRegressor()])
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_frame_may_have_text_and_gaps():
    frame = pd.DataFrame({"id": range(30), "ground": ["mud", "rock", None] * 10, "zone": [1, 2] * 15})
    y = ["slow", "fast", "wait"] * 10
    model = TreegenClassifier(categorical=[2]).fit(frame, y)
    assert model.predict(frame).tolist() == y
    assert "input id: int\ninput ground: Ground?\ninput zone: Zone\n" in model.brain_.to_source()


def test_probabilities_are_the_shares_in_a_leaf():
    model = TreegenClassifier().fit([[0]] * 40 + [[1]] * 40, ["a"] * 50 + ["b"] * 30)
    assert model.predict_proba([[0], [1]]) == pytest.approx(np.array([[1, 0], [0.25, 0.75]]))


def assert_predicts_alike(model, X):
    """On the rows, and on copies with one value on or beside a threshold, or unknown."""
    random, tree = np.random.default_rng(0), model.tree_
    asked = [X]
    for node in np.flatnonzero(np.isfinite(tree.threshold) & (tree.feature >= 0))[:200]:
        cut = np.float32(tree.threshold[node])
        for value in (tree.threshold[node], np.nextafter(cut, -np.inf), np.nextafter(cut, np.inf), np.nan):
            asked.append(X[random.integers(len(X), size=20)])
            asked[-1][:, tree.feature[node]] = value
    rows = np.concatenate(asked)
    brain = treegen.from_sklearn(model)
    expected = model.predict(rows)
    expected = expected.astype(np.float32) if brain.ir.returns_float else expected
    table = {f"x{at}": column for at, column in enumerate(rows.T)}
    assert np.array_equal(brain.predict(table), expected)
    assert treegen.parse(brain.to_source()).ir == brain.ir


@pytest.mark.parametrize("gaps", [0, 0.2])
@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor, ExtraTreeClassifier])
def test_from_sklearn_predicts_as_the_model_does(kind, gaps):
    random = np.random.default_rng(1)
    X = random.normal(size=(300, 3)) * [1, 1e-4, 1e6]
    X[random.random(X.shape) < gaps] = np.nan
    y = random.normal(size=300) if kind is DecisionTreeRegressor else random.choice([-5, 3, 40], 300)
    assert_predicts_alike(kind(random_state=0, min_samples_leaf=2).fit(X, y), X)


def test_from_sklearn_at_any_depth():
    X = np.arange(1300.0)[:, None]
    model = DecisionTreeClassifier().fit(X, np.arange(1300) % 2 == 0)
    assert model.get_depth() > 1200
    assert_predicts_alike(model, X)


def test_from_sklearn_of_one_leaf_takes_the_frames_names():
    brain = treegen.from_sklearn(DecisionTreeClassifier().fit(pd.DataFrame({"体力": [1, 2]}), ["a", "a"]))
    assert (brain.leaves, brain.ir.inputs[0].name) == (1, "体力")


@pytest.mark.parametrize(
    ("model", "names", "message"),
    [
        (DecisionTreeClassifier(), "ab", "not a fitted"),
        (RandomForestClassifier(1).fit([[0, 1]], [0]), "ab", "not a fitted"),
        (DecisionTreeRegressor().fit([[0, 1]], [[0, 1]]), "ab", "2 outputs"),
        (DecisionTreeRegressor().fit([[0, 1]], [0]), "a", "2 features"),
        (DecisionTreeRegressor().fit([[0, 1]], [0]), "aa", "distinct"),
        (DecisionTreeRegressor().fit([[0, 1]], [1e60]), "ab", "32-bit"),
    ],
)
def test_from_sklearn_refusals(model, names, message):
    with pytest.raises(treegen.TreegenError, match=message):
        treegen.from_sklearn(model, names)


def test_a_new_gap_still_gets_a_number():
    x = np.arange(100.0)[:, None]
    assert TreegenRegressor().fit(x, 2 * x[:, 0]).predict([[np.nan], [10.5]]).tolist() == [99, 21]
