import difflib
import json
import subprocess
import sys

import jsonschema
import pytest

from tests.json.mutations import (
    FILE_FAULTS,
    SAMPLES,
    VERSION_1,
    VERSION_1_FAULTS,
    VERSION_2,
    forgeries,
    mutants,
    resealed,
)
from tests.strategies import random_brain
from tests.targets.large import SHAPES
from treegen.behaviour.reading import load
from treegen.diagnostics import TreegenError
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.targets import GENERATED_MARK, Options, render
from treegen.targets.json import SCHEMA_FILE, file_name, to_json, writing


@pytest.fixture(scope="module")
def sentry():
    return load_ir(SAMPLES / "sentry.tgen")


@pytest.mark.parametrize("seed", range(30))
def test_a_brain_survives_the_trip(seed):
    brain = random_brain(seed)
    text = to_json(brain)
    assert load(text, "npc.json") == brain
    assert to_json(load(text, "npc.json")) == text


@pytest.mark.parametrize("shape", SHAPES)
def test_so_does_one_at_the_limits_of_nesting(shape):
    text = to_json(parse(shape(50)[0], "large.tgen"))
    assert to_json(load(text, "large.json")) == text


@pytest.mark.parametrize(
    ("sample", "rules"),
    [
        ("version1.json", "sentry.tgen"),
        ("../../memory/samples/veteran-version1.json", "../../memory/samples/veteran.tgen"),
        ("version2.json", "medic.tgen"),
    ],
)
def test_each_sample_is_rebuilt_as_its_rules_are(cli, tmp_path, sample, rules):
    """The same text has the same declarations, docs, notes, tests, claims and places."""
    assert cli("build", SAMPLES / sample, "--to", "json", "-o", ".").exit_code == 0
    brain = load_ir(SAMPLES / rules)
    assert (tmp_path / file_name(brain)).read_text("utf-8") == to_json(brain)


def test_a_loaded_brain_names_its_rule_files_and_no_other_place(sentry):
    for text in (VERSION_1, to_json(sentry)):
        brain = load(text, "elsewhere/sentry.json")
        assert brain == sentry
        assert [rule.span[:2] for rule in brain.rules] == [
            (sentry.source_file(rule.span), rule.span.line) for rule in sentry.rules
        ]
        assert brain.claims[0].span[:2] == ("sentry.tgen", sentry.claims[0].span.line)
        assert brain.claims[0].condition.span is None


def test_a_file_opens_whatever_program_another_release_made_of_its_rules(sentry):
    document = json.loads(to_json(sentry))
    document["routines"][-1]["code"].append("skip 0")
    assert load(resealed(document), "sentry.json") == sentry


def test_layout_order_and_empty_fields_do_not_matter(sentry):
    document = json.loads(to_json(sentry), parse_int=float) | {"lets": [], "comment": ""}
    assert load(json.dumps(document, sort_keys=True, indent="\t").replace("\n", "\r\n"), "a.json") == sentry


def test_files_fit_the_schema_and_damaged_ones_do_not(sentry):
    schema = json.loads(render("json", sentry, Options())[SCHEMA_FILE])
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for brain in (sentry, *map(random_brain, range(10))):
        validator.validate(json.loads(to_json(brain)))
    for fault in ("newer", "misspelt field"):
        assert not validator.is_valid(json.loads(FILE_FAULTS[fault][0]))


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

    for text in (VERSION_2, *(to_json(random_brain(seed)) for seed in range(30))):
        visit(json.loads(text, parse_constant=pytest.fail), 1)


def test_a_new_rule_changes_only_its_own_lines():
    rules = [f"    if x > {n}: a\n" for n in range(50)]
    before, after = (
        to_json(parse("brain B\ninput x: int\naction a\ndecide:\n" + "".join(some) + "    a\n")).splitlines()
        for some in (rules[1:], rules)
    )
    removed = [line.split()[1] for line in difflib.ndiff(before, after) if line[0] == "-"]
    assert removed == ['"checksum":', '"lines":']


def test_brains_can_share_a_folder(sentry):
    first, second = render("json", sentry, Options()), render("json", random_brain(1), Options("My.Game"))
    assert all(GENERATED_MARK in text[:200] for text in first.values())
    assert set(first.items()) - set(second.items()) == {("sentry.json", to_json(sentry))}


def test_it_never_writes_a_file_too_large_to_load(sentry, monkeypatch):
    monkeypatch.setattr(writing, "MAX_JSON_BYTES", 1000)
    with pytest.raises(TreegenError, match="limit"):
        to_json(sentry)


@pytest.mark.parametrize("fault", [*FILE_FAULTS, *(f"1: {each}" for each in VERSION_1_FAULTS)])
def test_a_damaged_file_is_refused(fault):
    with pytest.raises(TreegenError, match=r"^npc\.json:\d+:\d+: error: "):
        load(FILE_FAULTS[fault][0] if fault in FILE_FAULTS else VERSION_1_FAULTS[fault[3:]], "npc.json")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (VERSION_1_FAULTS["misspelt field"], r"'dept' .* at trees\[0\]\.statements\[1\]"),
        (VERSION_1_FAULTS["index too high"], r"index 5 .* at lets\[0\]\.code\[0\]"),
        (VERSION_1_FAULTS["operands missing"], r"at trees\[0\]\.statements\[0\]\.code\[0\]"),
        (resealed(json.loads(VERSION_2) | {"rules": [1]}), "'rules' must be a list of texts"),
        (resealed(json.loads(VERSION_2) | {"rules": ["brain B", "?"]}), "line 2 of 'rules'"),
        (resealed(json.loads(VERSION_2) | {"lines": [1]}), "'lines' does not fit"),
        (resealed(json.loads(VERSION_2) | {"lineFiles": [7]}), "'lineFiles' does not fit"),
    ],
    ids=range(7),
)
def test_the_message_names_the_damaged_field(text, words):
    with pytest.raises(TreegenError, match=words):
        load(text, "npc.json")


def test_nesting_that_only_just_parses_is_refused_too():
    for depth in range(800, 1000, 2):
        with pytest.raises(TreegenError):
            load('{"tests": ' + "[" * depth + "]" * depth + ', "version": 2}', "npc.json")


def test_a_flood_of_empty_objects_is_refused_before_it_is_parsed():
    with pytest.raises(TreegenError, match="objects and lists"):
        load('{"version": 1, "trees": [' + "{}," * 12_000_000, "npc.json")


def test_any_mutant_gives_a_located_error_or_a_brain_that_can_be_built():
    loaded = 0
    for text in (*mutants(VERSION_1, 200), *mutants(VERSION_2, 50), *forgeries(50)):
        try:
            brain = load(text, "npc.json")
        except TreegenError as refusal:
            assert all(each.span.file == "npc.json" and each.span.column for each in refusal.diagnostics)
        else:
            loaded += 1
            assert load(to_json(brain), "npc.json") == brain
    assert 15 < loaded < 200


def test_loading_needs_no_numpy():
    code = (
        "import sys, treegen.behaviour.reading as r; r.load(input(), 'x'); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run(
        [sys.executable, "-c", code], input=json.dumps(json.loads(VERSION_1)), text=True, check=True
    )
