"""A label that spells an integer has that number in a game."""

import pytest
from sklearn.tree import DecisionTreeClassifier

import treegen


def numbers(named):
    return {each.name: each.number for each in named}


@pytest.mark.parametrize(
    ("labels", "expected"),
    [("1.0 3.0", [1, 3]), ("01 07", [1, 7]), ("2 4 5more", [2, 4, 5]), ("01 1", [1, 2]), ("a b", [0, 1])],
)
def test_members_and_actions(train, labels, expected):
    cells = labels.split() * 4
    brain = train({"kind": cells, "act": cells}, "--categorical", "kind", "--categorical", "act").brain
    wanted = dict(zip(labels.split(), expected, strict=True))
    assert numbers(brain.enums[0].members) == numbers(brain.actions) == wanted


def test_retraining_on_a_table_that_was_saved_another_way(train):
    first = train({"seen": ["true", "false"] * 4, "act": ["1", "2"] * 4})
    again = train({"seen": ["1", "0"] * 4, "act": ["1.0", "2.0"] * 4})
    assert again.text == first.text


def test_a_converted_model():
    model = DecisionTreeClassifier().fit([[0], [1]], [3, 7])
    assert numbers(treegen.from_sklearn(model).ir.actions) == {"3": 3, "7": 7}
