import os
from pathlib import Path

import pytest

from treegen import ir

DATA = {"ground": ["mud", "rock", "sand"] * 4, "hp": [1.5, 2, 3] * 4, "act": ["flee", "talk", "wait"] * 4}
RULES = Path("npc.tgen")


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text + "# mine\n",
        lambda text: text.replace("action talk", "action talk = 9"),
        lambda text: "# mine\n" + text,
        lambda text: text.split("\n", 1)[1],
        lambda text: "not rules at all",
    ],
)
def test_an_edited_file_is_overwritten_only_by_force(train, edit):
    edited = edit(train(DATA).text)
    RULES.write_text(edited, encoding="utf-8")
    assert "by hand" in train(DATA, "--to", "python", status=1).stderr
    assert RULES.read_text(encoding="utf-8") == edited
    assert not Path("npc.py").exists()
    assert train(DATA, "--force").text != edited


def test_line_ends_a_bom_and_fmt_are_no_edit(cli, train):
    text = train(DATA).text
    RULES.write_text(text, encoding="utf-8-sig", newline="\r\n")
    train(DATA)
    assert cli("fmt", RULES).exit_code == 0
    assert train(DATA).text == text


def test_an_unchanged_file_is_not_written_again(train):
    train(DATA, "--to", "python")
    assert train(DATA, "--to", "python").stderr.endswith("up to date\n")


@pytest.mark.parametrize("flag", ["-o", "--report"])
def test_the_data_is_never_the_output(train, flag):
    assert "is an input" in train(DATA, flag, "./data.csv", status=1).stderr
    assert Path("data.csv").read_text().startswith("ground,")


@pytest.mark.parametrize("file", ["NpcBrain.cs", "report.json"])
def test_nothing_is_written_unless_all_can_be(train, tmp_path, file):
    Path(file).write_text("mine")
    train(DATA, "--to", "python,csharp", "--report", "report.json", status=1)
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", file}
    assert Path(file).read_text() == "mine"


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_replaced_by_a_file(train):
    os.mkfifo("pipe")
    assert "not an ordinary file" in train(DATA, "-o", "pipe", "--force", status=1).stderr
    assert Path("pipe").is_fifo()


def test_two_outputs_cannot_be_one_file(train):
    assert "same file" in train(DATA, "--to", "json", "--report", "npc.json", status=1).stderr


def test_build_check_agrees_with_what_train_wrote(cli, train):
    train(DATA, "--to", "python,csharp,json", "-o", "npc.tgen")
    assert cli("build", RULES, "--to", "python,csharp,json", "--check").exit_code == 0


def test_printed_rules_can_be_retrained_into(cli, write, train):
    RULES.write_text(cli("train", write(DATA), "--target", "act").stdout, encoding="utf-8")
    assert train(DATA).brain.name == "Act"


def test_numbers_outlast_members_that_vanish_and_return(train, predict):
    train(DATA)
    train({"ground": ["Sand", "ice"] * 4, "hp": [1, 2] * 4, "act": ["wait", "attack"] * 4})
    brain = train(DATA).brain
    assert brain.numbers[ir.EnumType("Ground")] == {"mud": 0, "rock": 1, "sand": 2, "ice": 3}
    assert brain.numbers[ir.ACTION] == {"flee": 0, "talk": 1, "wait": 2, "attack": 3}
    assert predict(RULES, DATA) == DATA["act"]


def test_forcing_keeps_numbers_that_were_pinned_by_hand(train):
    RULES.write_text(train(DATA).text.replace("action wait", "action wait = 9"), encoding="utf-8")
    assert train(DATA, "--force").brain.numbers[ir.ACTION]["wait"] == 9


def test_another_target_starts_its_actions_afresh(train):
    train(DATA)
    assert list(train(DATA, "--target", "ground").brain.action_named) == ["mud", "rock", "sand"]


def test_inputs_keep_their_order_and_types(train):
    first = train({**DATA, "doors": ["2", "4", "5more"] * 4, "ammo": [1, "", 3] * 4}).brain
    narrower = {"new": [1, 2] * 6, "ammo": [1, 2] * 6, "doors": [2, 4] * 6, **DATA, "hp": [1, 2] * 6}
    result = train(narrower)
    assert result.brain.inputs == (*first.inputs, ir.Input("new", ir.INT))
    assert "new joined the inputs, at the end" in result.stderr
    assert "hp left the inputs" in train(narrower, "--drop", "hp").stderr


def test_an_input_that_is_empty_this_time_keeps_its_place(train):
    train(DATA)
    brain = train({**DATA, "ground": [""] * 12}).brain
    assert brain.inputs[0] == ir.Input("ground", ir.EnumType("Ground"), optional=True)
    assert len(brain.enums[0].members) == 3


def test_code_built_from_another_rule_file_of_the_same_brain_name_stays(cli, examples, tmp_path):
    assert cli("build", examples / "guard.tgen", "--to", "python", "-o", ".").exit_code == 0
    (tmp_path / "guard.tgen").write_bytes((examples / "guard.tgen").read_bytes())
    built = (tmp_path / "guard.py").read_bytes()
    table = examples / "restaurant.csv"
    result = cli("train", table, "--target", "WillWait", "--name", "Guard", "-o", "b.tgen", "--to", "python")
    assert result.exit_code == 1
    assert "would replace the brain 'Guard'" in result.stderr
    assert (tmp_path / "guard.py").read_bytes() == built


def test_retraining_keeps_the_task_and_the_name(train):
    train({"x": range(40), "act": [n // 4 for n in range(40)]}, "--name", "Picker")
    result = train({"x": range(90), "act": [n // 3 for n in range(90)]}, "--folds", 0)
    assert (result.brain.name, len(result.brain.actions)) == ("Picker", 30)
    assert train({"x": range(90), "act": range(90)}, "--task", "regress").brain.returns_float
    assert train({"x": [1, 2] * 5, "act": [3, 4] * 5}).brain.returns_float


def test_an_input_that_gains_a_question_mark_is_reported(train):
    train({"x": [1, 9] * 5, "act": ["a", "b"] * 5})
    assert "'x' has gaps in this table" in train({"x": [1, 9, "", 9] * 3, "act": ["a", "b"] * 6}).stderr
