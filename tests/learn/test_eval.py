import json
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import treegen
from treegen.learn.scores import score_actions, score_numbers

PLAY = {
    "distance": [1, 1, 2, 9, 9, 9, 9],
    "player_attacking": [True, False, False, False, True, False, False],
    "did": ["Flee", "talk", "flee", "patrol", "patrol", "dance", ""],
}


def test_hand_written_rules(cli, examples, write):
    asked = ("eval", examples / "guard.tgen", write(PLAY), "--target", "did")
    result = cli(*asked, "--format", "json")
    report = json.loads(result.stdout)
    assert report["labels"] == ["patrol", "talk", "flee", "dance"]
    assert report["confusion"] == [[2, 0, 0, 0], [0, 1, 0, 0], [0, 1, 1, 0], [1, 0, 0, 0]]
    assert report["recall"] == {"patrol": 1, "talk": 1, "flee": 0.5, "dance": 0}
    assert list(report["importance"]) == ["distance", "player_attacking"]
    assert "no action for dance" in result.stderr and "skipped 1 row" in result.stderr
    assert "accuracy 66.7% (95% interval 30.0% to 90.3%); baseline 33.3%" in cli(*asked).stdout


def test_timelines_run_on_through_rows_with_no_label(cli, write):
    Path("b.tgen").write_text("brain B\naction a\naction b\ndecide:\n    if current == a: b\n    a\n")
    columns = {"_run": [0, 1, 0, 0, 1], "_dt": [1] * 5, "did": ["a", "a", "", "a", "b"]}
    assert "On 4 rows: accuracy 100.0%" in cli("eval", "b.tgen", write(columns), "--target", "did").stdout


@pytest.mark.parametrize(
    ("target", "message"), [("distance", "which are not actions"), ("done", "no column 'done'")]
)
def test_a_wrong_target(cli, examples, write, target, message):
    result = cli("eval", examples / "guard.tgen", write(PLAY), "--target", target)
    assert result.exit_code == 1
    assert message in result.stderr


def test_results_that_are_not_numbers_are_counted():
    brain = treegen.parse("brain B\ninput x: float\nreturns float\ndecide: return 1 / x")
    report = treegen.evaluate(brain, {"x": [0, 1, 2.5], "y": [5, 1, 0.4]}, "y")
    assert (report["rows"], report["undecided"], report["rmse"], report["r2"]) == (2, 1, 0, 1)


def test_scores_are_scikit_learns():
    random = np.random.default_rng(0)
    recorded, decided = random.integers(0, 3, (2, 200))
    given = {"y_true": recorded, "y_pred": decided, "sample_weight": random.random(200)}
    actions = score_actions("abc", *given.values())
    assert actions.accuracy == pytest.approx(metrics.accuracy_score(**given))
    assert actions.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(**given))
    assert list(actions.precision.values()) == pytest.approx(metrics.precision_score(**given, average=None))
    assert actions.confusion == metrics.confusion_matrix(recorded, decided).tolist()
    numbers = score_numbers(*given.values())
    assert numbers.rmse == pytest.approx(metrics.root_mean_squared_error(**given))
    assert numbers.mae == pytest.approx(metrics.mean_absolute_error(**given))
    assert numbers.r2 == pytest.approx(metrics.r2_score(**given))


@pytest.mark.parametrize("copies", [1, 10])
def test_the_interval_holds_the_truth_about_95_times_in_100(copies):
    random = np.random.default_rng(0)
    groups = np.repeat(np.arange(100), copies)
    intervals = [
        score_actions("ab", np.ones_like(groups), (random.random(100) < 0.8)[groups], groups=groups).interval
        for _ in range(400)
    ]
    assert 0.92 < np.mean([low <= 0.8 <= high for low, high in intervals]) < 0.98


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_importance_is_scikit_learns(kind):
    X = np.random.default_rng(0).random((300, 3))
    y = (X @ [3, 2, 1]).astype(int)
    model = kind(max_depth=4, random_state=0).fit(X, y)
    report = treegen.evaluate(
        treegen.from_sklearn(model, "abc"), {**dict(zip("abc", X.T, strict=True)), "y": y}, "y"
    )
    assert [report["importance"][name] for name in "abc"] == pytest.approx(model.feature_importances_)


def test_weights_and_groups(cli, examples, write):
    columns = {"distance": [9] * 40, "player_attacking": [False] * 40, "did": ["patrol"] * 20 + ["talk"] * 20}
    write({**columns, "w": [3] * 20 + [1] * 20, "match": [n // 10 for n in range(40)]})

    def report(*flags):
        asked = ("eval", examples / "guard.tgen", "data.csv", "--target", "did", "--format", "json")
        return json.loads(cli(*asked, *flags).stdout)

    assert report("--weight", "w")["accuracy"] == pytest.approx(0.75)
    assert report("--group", "match")["interval"][0] < report()["interval"][0] - 0.1
