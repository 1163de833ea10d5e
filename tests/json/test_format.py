import difflib
import json
import subprocess
import sys

import jsonschema
import pytest
from hypothesis import given, settings

from tests.json.mutations import FAULTS, SAMPLE, SAMPLES, mutants
from tests.strategies import brains, random_brain
from tests.targets.large import SHAPES
from treegen.behaviour.reading import load
from treegen.diagnostics import TreegenError
from treegen.language import parse, print_brain
from treegen.project.loading import load_ir
from treegen.targets import GENERATED_MARK, Options, render
from treegen.targets.json import SCHEMA_FILE, to_json, writing


@pytest.fixture(scope="module")
def sentry():
    return load_ir(SAMPLES / "sentry.tgen")


@settings(max_examples=60)
@given(brains())
def test_a_brain_survives_the_trip(brain):
    text = to_json(brain)
    assert load(text, "npc.json") == brain
    assert to_json(load(text, "npc.json")) == text


@pytest.mark.parametrize("shape", SHAPES)
def test_so_does_one_at_the_limits_of_nesting(shape):
    text = to_json(parse(shape(50)[0], "large.tgen"))
    assert to_json(load(text, "large.json")) == text


def test_the_version_1_sample_opens_with_its_notes_and_places(sentry):
    brain = load(SAMPLE, "elsewhere/sentry.json")
    assert brain == sentry
    assert print_brain(brain) == print_brain(sentry)
    assert [(rule.span.file, rule.span.line) for rule in brain.rules] == [
        (sentry.source_file(rule.span), rule.span.line) for rule in sentry.rules
    ]
    assert {rule.span.file for rule in brain.rules} == {"sentry.tgen", "combat.tgen"}
    assert to_json(brain) == to_json(sentry)


def test_files_fit_the_schema_and_damaged_ones_do_not(sentry):
    schema = json.loads(render("json", sentry, Options())[SCHEMA_FILE])
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for brain in (sentry, *map(random_brain, range(10))):
        validator.validate(json.loads(to_json(brain)))
    for fault in ("newer", "misspelt field", "null", "negative index"):
        assert not validator.is_valid(json.loads(FAULTS[fault][0]))


def test_the_shape_is_one_that_json_utility_reads():
    """Each field has one type wherever it stands, and there are no nulls, lists of lists or deep nesting."""
    types = {}

    def visit(record, depth):
        assert depth <= 5
        for key, value in record.items():
            for item in value if isinstance(value, list) else [value]:
                kind = {int: float}.get(type(item), type(item))
                assert kind in (str, float, bool, dict)
                assert types.setdefault(key, (kind, type(value) is list)) == (kind, type(value) is list)
                if kind is dict:
                    visit(item, depth + 1)

    for text in (SAMPLE, *(to_json(random_brain(seed)) for seed in range(30))):
        visit(json.loads(text, parse_constant=pytest.fail), 1)


def test_a_new_rule_changes_only_its_own_lines():
    rules = [f"    if x > {n}: a\n" for n in range(50)]
    before, after = (
        to_json(parse("brain B\ninput x: int\naction a\ndecide:\n" + "".join(some) + "    a\n")).splitlines()
        for some in (rules[1:], rules)
    )
    assert [line[0] for line in difflib.ndiff(before, after) if line[0] in "+-"] == ["+", "+", "-", "+"]


def test_brains_can_share_a_folder(sentry):
    first, second = render("json", sentry, Options()), render("json", random_brain(1), Options("My.Game"))
    assert all(GENERATED_MARK in text[:200] for text in first.values())
    assert set(first.items()) - set(second.items()) == {("sentry.json", to_json(sentry))}


def test_it_never_writes_a_file_too_large_to_load(sentry, monkeypatch):
    monkeypatch.setattr(writing, "MAX_JSON_BYTES", 1000)
    with pytest.raises(TreegenError, match="limit"):
        to_json(sentry)


@pytest.mark.parametrize("fault", FAULTS)
def test_a_damaged_file_is_refused_with_its_cause(fault):
    text, cause = FAULTS[fault]
    with pytest.raises(TreegenError, match=r"^npc\.json:\d+:\d+: error: ") as refusal:
        load(text, "npc.json")
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("fault", "pointed_at"),
    [("index too high", "5}"), ("number used twice", '{"name": "flee"'), ("newer", "2,")],
)
def test_an_error_points_at_the_fault(fault, pointed_at):
    text = FAULTS[fault][0]
    with pytest.raises(TreegenError) as refusal:
        load(text, "npc.json")
    span = refusal.value.diagnostics[0].span
    assert text.split("\n")[span.line - 1][span.column - 1 :].startswith(pointed_at)


def test_nesting_that_only_just_parses_is_refused_too():
    for depth in range(800, 1000, 2):
        with pytest.raises(TreegenError):
            load('{"tests": ' + "[" * depth + "]" * depth + ', "version": 2}', "npc.json")


def test_a_flood_of_empty_objects_is_refused_before_it_is_parsed():
    with pytest.raises(TreegenError, match="objects and lists"):
        load('{"version": 1, "trees": [' + "{}," * 12_000_000, "npc.json")


def test_any_mutant_gives_a_located_error_or_a_brain_that_rules_could_say():
    loaded = 0
    for text in mutants(500):
        try:
            brain = load(text, "npc.json")
        except TreegenError as refusal:
            assert all(each.span.file == "npc.json" and each.span.column for each in refusal.diagnostics)
        else:
            loaded += 1
            assert parse(print_brain(brain)).rules == brain.rules
    assert 50 < loaded < 450


def test_loading_needs_no_numpy():
    code = "import sys, treegen.targets.json as j; j.load(input(), 'x'); sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], input=json.dumps(json.loads(SAMPLE)), text=True, check=True)
