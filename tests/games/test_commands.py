"""tests/parity/test_examples.py runs these brains in every target."""

import json

import pytest

from tests.games.playing import GAMES


@pytest.mark.parametrize("path", sorted(GAMES.glob("*.tgen")), ids=lambda path: path.stem)
def test_its_tests_reach_every_rule_and_its_claims_are_proved(cli, path):
    assert "passed, reaching every rule" in cli("test", path).output
    report = json.loads(cli("check", path, "--format", "json").stdout)
    assert report["diagnostics"] == []
    assert {claim["status"] for claim in report["claims"]} == {"proved"}
    assert cli("fmt", "--check", path).exit_code == 0
