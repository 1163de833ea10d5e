from pathlib import Path

import pytest

RULES = """brain Npc
enum Mood: calm = 5, angry
input hp: float
input range: float?
input mood: Mood
param limit: float = 25
action idle
action flee(speed: float, mood: Mood)
action roar
let hurt = hp < limit
decide:
    if current == flee and elapsed < 3: keep
    if hurt: flee(speed: range / 3, mood: mood)
    match mood:
        angry: roar
    idle
"""


@pytest.fixture
def run(cli):
    def run(*tests, rules=RULES):
        blocks = (
            f'test "{n}":\n' + "".join(f"    {s}\n" for s in steps.split("; "))
            for n, steps in enumerate(tests)
        )
        Path("npc.tgen").write_text(rules + "".join(blocks))
        return cli("test", "npc.tgen")

    return run


@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        ("expect flee(speed: unknown, mood: calm)", True),
        ("given range = 1; expect flee(speed: 0.33333334)", True),
        ("given range = 1; expect flee(speed: 0.33)", False),
        ("given range = 1; given range = unknown; expect flee(speed: unknown)", True),
        ("given mood = angry; expect flee(mood: calm)", False),
        ("given limit = 0; expect idle", True),
        (
            "expect flee; given hp = 50; after 1; after 1; expect flee; expect flee; after 1; expect idle",
            True,
        ),
        ("expect flee; given hp = 50; after 3; expect flee", False),
    ],
)
def test_steps(run, steps, passes):
    assert run(steps).exit_code == (0 if passes else 1)


def test_each_test_has_its_own_npc(run):
    result = run(
        "expect flee", "given hp = 50; expect idle; expect idle", "expect flee; given hp = 50; expect flee"
    )
    assert result.stdout == "No test reaches 1 of 4 rules:\n  npc.tgen:15: rule 3 (roar)\n3 tests passed.\n"


def test_a_failure_shows_its_path(run):
    assert run("expect flee; given hp = 50; after 4; expect roar").stdout.startswith(
        """npc.tgen:21:5: error: test "0" failed: expected roar, but got idle
        expect roar
        ^^^^^^
  the path of that decision:
    npc.tgen:12  if current == flee and elapsed < 3  no   current = flee, elapsed = 4
    npc.tgen:13  if hurt                             no   hurt = false, hp = 50, limit = 25
    npc.tgen:14  match mood                               mood = calm
    npc.tgen:15    angry                             no
    npc.tgen:16  idle
"""
    )


def test_a_number_is_expected_exactly(run):
    rules = "brain Aim\nreturns float\ninput x: float\ndecide:\n    return x / 2\n"
    result = run("given x = 0.6; expect 0.3; given x = 4; expect 2", "given x = 1; expect 0.4", rules=rules)
    assert "expected 0.4, but got 0.5" in result.stdout
    assert result.stdout.endswith("1 of 2 tests failed.\n")


def test_no_tests_is_said(run):
    assert run().exit_code == 1


HEALER = """brain Healer
record Unit:
    id: int
    hp: float in 0.5..1
input allies: Unit[4]
input max_hp: int in 1..440
state potions: int in 0..3 = 3
action heal(target: int), wait(share: float)
decide:
    pick a in allies lowest a.hp:
        if potions > 0: heal(target: a.id) then potions = potions - 1
    wait(share: 1 / max_hp)
"""


@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        ("expect wait(share: 1) then potions = 3", True),
        ("given allies = [(id: 7, hp: 0.9), (id: 8)]; expect heal(target: 8) then potions = 2", True),
        ("given allies = [(id: 7)]; expect heal then potions = 3", False),
        ("given allies = [(id: 7)], potions = 1; expect heal then potions = 0; expect wait", True),
        ("given allies = [(id: 7)]; expect heal; given allies = []; expect wait then potions = 2", True),
    ],
)
def test_lists_states_and_starting_values(run, steps, passes):
    assert run(steps, rules=HEALER).exit_code == (0 if passes else 1)


def test_a_failure_shows_the_states_that_it_expected(run):
    result = run("expect wait then potions = 1", rules=HEALER)
    assert "expected wait then potions = 1, but got wait(share: 1) then potions = 3" in result.stdout
