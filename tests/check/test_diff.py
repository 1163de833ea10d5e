from pathlib import Path

import pytest

HEAD = """brain Npc
enum Noise: quiet, steps, shot
input hp: float in 0..100
input range: float?
input ammo: int
input noise: Noise
param limit: float = 25
action idle
action flee
action go(speed: float)
"""


def rules(*lines, edits=()):
    head = HEAD
    for before, after in edits:
        head = head.replace(before, after)
    return head + "decide:\n" + "".join(f"    {line}\n" for line in (*lines, "idle"))


@pytest.fixture
def diff(cli):
    def run(old, new, *flags):
        Path("old.tgen").write_text(old)
        Path("new.tgen").write_text(new)
        return cli("diff", "old.tgen", "new.tgen", "--timeout", 3600, *flags)

    return run


def choose(first, second, period=""):
    return [f"choose{period}:", f"    {first}: flee", f"    {second}: idle"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (["if ammo < 5: flee"], ["if ammo <= 4: flee"]),
        (["if hp < limit and ammo > 0: flee"], ["if ammo > 0:", "    if limit > hp: flee"]),
        (["if noise == quiet: flee"], ["if noise not in (steps, shot): flee"]),
        (["go(speed: hp + limit)"], ["go(speed: limit + hp)"]),
        (["if hp * 2 < 50: flee"], ["if hp < 25: flee"]),
        (
            ["if current == flee and elapsed < 3: keep", "if hp < 5: flee"],
            ["if current == flee and elapsed < 3 or hp < 5: flee"],
        ),
        (["if current == go: keep", "if hp < 5: go(speed: 2)"], ["if current == go or hp < 5: go(speed: 2)"]),
        (["if ammo < 5: flee", *choose(1, 3)], ["if ammo <= 4: flee", *choose(25, 75)]),
    ],
)
def test_rewrites_are_proved_alike(diff, old, new):
    result = diff(rules(*old), rules(*new))
    assert (result.exit_code, result.stdout.splitlines()[0]) == (0, "The brains always decide alike.")


COOLING = ["if since(flee) < 5 and current != flee: go(speed: 1)", "if hp < 5: flee"]


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        (["if hp < 30: flee"], ["if hp <= 30: flee"], "given hp = 30\n"),
        (["if range > 5: flee"], ["if not range <= 5: flee"], "given range = unknown\n"),
        (["if hp < limit: flee"], ["if hp < limit and limit != 77: flee"], "limit = 77\n"),
        (["go(speed: 1)"], ["if ammo == 4321: go(speed: 2)", "go(speed: 1)"], "new: go(speed: 2)"),
        (["if ammo * 3 == 3003003: flee"], [], "given ammo = 1001001\n"),
        (["if elapsed > 2: flee"], ["if elapsed >= 2: flee"], "after 2\n"),
        (
            ["if current == flee and ammo > 0: keep", *COOLING],
            ["if current == flee and ammo > 0: flee", *COOLING],
            "after",
        ),
        (choose(1, 3), choose(1, 4), "seed"),
        (choose(1000000, 1000000), choose(1000000, 1000001), "seed"),
        (choose(1, 1, " every 2"), choose(1, 1, " every 3"), "after"),
    ],
)
def test_a_difference_is_shown(diff, old, new, shown):
    result = diff(rules(*old), rules(*new))
    assert result.exit_code == 1
    assert result.stdout.startswith("The brains differ.")
    assert shown in result.stdout


def test_an_extra_draw_is_a_difference(diff):
    extra = ["if ammo > 0:", "    choose:", "        1: go(speed: 1)"]
    late = ["if ammo > 0: go(speed: 1)"]
    first = ["if ammo < 0:", *("    " + line for line in choose(1, 1))]
    assert "The brains differ." in diff(rules(*first, *extra), rules(*first, *late)).stdout


def test_many_changed_defaults_do_not_outlast_the_timeout(diff):
    def brain(default):
        params = "".join(f"param p{n}: float in 0..1 = {default}\n" for n in range(40))
        return rules(*(f"if p{n} > 2: flee" for n in range(40))) + params

    result = diff(brain(0), brain(1), "--timeout", 0)
    assert result.exit_code == 1
    assert "Not proved" in result.stdout


def test_an_input_that_became_a_param_is_a_proviso(diff):
    result = diff(
        rules("if ammo < 5: flee"),
        rules("if ammo < 5: flee", edits=[("input ammo: int", "param ammo: int = 3")]),
    )
    assert "alike, as long as the param ammo is given the input's value." in result.stdout


def test_a_new_need_for_memory_is_listed(diff):
    result = diff(rules("if ammo < 5: flee"), rules("if ammo < 5 and elapsed >= 0: flee"))
    assert "now takes memory and dt\nThe brains always decide alike" in result.stdout


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("if hp > 5: flee", "if not hp <= 5: flee", "hp = unknown"),
        ("if hp >= 100: flee", "if hp == 100: flee", "hp = "),
        ("if ammo > 0 and hp >= 0: flee", "if not ammo <= 0 and hp >= 0: flee", "hp = 0, ammo = unknown"),
    ],
)
def test_a_difference_outside_the_declarations_is_said(diff, old, new, shown):
    result = diff(rules(old), rules(new))
    assert result.exit_code == 0
    assert "hp in 0..100" in result.stdout
    assert f"given {shown}" in result.stdout


@pytest.mark.parametrize(
    ("edit", "status", "shown"),
    [
        (("= 25", "= 30"), 1, "'param limit: float = 25' is now 'param limit: float = 30'"),
        (("action flee", "action flee = 9"), 0, "action flee was number 1 and is now 9"),
        (("quiet, steps, shot", "shot, steps, quiet"), 0, "Noise.shot was number 2 and is now 0"),
        (("quiet, steps, shot", "quiet, steps, shot, song"), 1, "noise = song"),
        (("ammo: int", "ammo: float"), 0, "as long as ammo is a whole number"),
        (("0..100", "0..200"), 0, "is now 'input hp: float in 0..200'"),
        (("param limit: float = 25", "let limit = 25"), 0, "as long as limit keeps its default"),
        (("param limit: float = 25", "input limit: float"), 0, "is now 'input limit: float'"),
    ],
)
def test_changed_declarations(diff, edit, status, shown):
    lines = [
        "if hp < limit and ammo > 0: flee",
        "match noise:",
        "    quiet: go(speed: 1)",
        "    steps, shot: flee",
    ]
    result = diff(rules(*lines), rules(*lines, edits=[edit]))
    assert shown in result.stdout
    assert result.exit_code == status


def test_an_unknown_bool_is_outside_the_declarations(diff):
    old, new = (
        rules(line, edits=[("ammo: int", "seen: bool")])
        for line in ("if seen == false: flee", "if not seen: flee")
    )
    result = diff(old, new)
    assert (result.exit_code, "Assumed" in result.stdout, "seen = unknown" in result.stdout) == (
        0,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("float = 1.5", "int = 1", (["if limit > 1.2: flee"], ["if limit > 1.2: flee"])),
        ("float = 1.5", "int = 1", (["if limit > 1 and limit < 2: flee"], [])),
        ("float = 0.0", "float = -0.0", (["if 1 / limit > 0: flee"], ["if 1 / limit > 0: flee"])),
    ],
)
def test_each_brain_is_run_at_its_own_default(diff, old, new, lines):
    result = diff(
        *(
            rules(*each, edits=[("float = 25", default)])
            for each, default in zip(lines, (old, new), strict=True)
        )
    )
    assert (result.exit_code, "The brains differ." in result.stdout) == (1, True)


def test_brains_of_other_shapes_differ(diff):
    retyped = diff(rules("if ammo > 0: flee"), rules("if ammo: flee", edits=[("ammo: int", "ammo: bool")]))
    assert (retyped.exit_code, "ammo was int and is now bool" in retyped.stdout) == (1, True)
    argued = diff(rules("flee"), rules("flee(far: true)", edits=[("action flee", "action flee(far: bool)")]))
    assert (argued.exit_code, "new: flee(far: true)" in argued.stdout) == (1, True)
    number = diff(rules(), "brain Npc\nreturns float\ndecide:\n    return 0\n")
    assert (number.exit_code, "new: 0" in number.stdout) == (1, True)


def test_recorded_decisions_that_changed(diff):
    Path("play.csv").write_text("hp,ammo\n10,0\n27,0\n28,0\n90,1\n90,0\n")
    old = rules("if hp < 25: flee", "if ammo > 0: go(speed: 1)")
    new = rules("if hp < 30: flee", "if ammo > 0: go(speed: 2)")
    result = diff(old, new, "--data", "play.csv")
    assert result.exit_code == 1
    assert result.stdout.endswith(
        "3 of 5 recorded decisions changed (60.0%):\n"
        "  idle -> flee: 2 rows\n"
        "    play.csv:3: idle -> flee\n"
        "    play.csv:4: idle -> flee\n"
        "  go, with another value: 1 row\n"
        "    play.csv:5: go(speed: 1) -> go(speed: 2)\n"
    )
    assert diff(old, old, "--data", "play.csv").exit_code == 0


def test_a_long_list_of_rows_is_cut_short(diff):
    Path("play.csv").write_text("hp\n" + "27\n" * 5)
    arguments = rules("if hp < 25: flee"), rules("if hp < 30: flee"), "--data", "play.csv"
    assert diff(*arguments).stdout.endswith("play.csv:4: idle -> flee\n  --all lists every row\n")
    assert diff(*arguments, "--all").stdout.endswith("play.csv:6: idle -> flee\n")


def test_a_recorded_difference_outside_the_ranges_fails(diff):
    Path("play.csv").write_text("hp\n150\n")
    result = diff(rules("if hp >= 100: flee"), rules("if hp == 100: flee"), "--data", "play.csv")
    assert result.exit_code == 1
    assert "alike" not in result.stdout
