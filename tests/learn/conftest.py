import csv
import io
from pathlib import Path

import pytest

import treegen


@pytest.fixture
def write(cli):
    """Saves columns as a CSV file in the command's folder."""

    def save(columns, name="data.csv"):
        with open(name, "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])
        return name

    return save


@pytest.fixture
def train(cli, write):
    """Trains columns into npc.tgen for the target `act`. The result has the written `brain` and `text`."""

    def run(columns, *flags, status=0):
        result = cli(
            "train",
            write(columns),
            *([] if "--target" in flags else ["--target", "act"]),
            "-o",
            "npc.tgen",
            *flags,
        )
        assert result.exit_code == status, result.stderr
        if status == 0:
            result.text = Path("npc.tgen").read_text(encoding="utf-8")
            result.brain = None if "--tree" in flags else treegen.load("npc.tgen").ir
        return result

    return run


@pytest.fixture
def predict(cli, write):
    def run(rules, columns):
        result = cli("predict", rules, write(columns, "asked.csv"))
        assert result.exit_code == 0, result.stderr
        return [row[0] for row in csv.reader(io.StringIO(result.stdout, newline=""))][1:]

    return run
