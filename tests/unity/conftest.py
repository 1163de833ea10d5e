import pytest

from tests.unity.kits import SAMPLES, program
from treegen.project.loading import load_ir


@pytest.fixture(scope="session")
def game(toolchain, tmp_path_factory, examples):
    brains = map(load_ir, [SAMPLES / "scout.tgen", examples / "creature.tgen", examples / "healer.tgen"])
    scenes = [SAMPLES.parent / "Game.cs", SAMPLES.parent / "Party.cs"]
    return program(toolchain, tmp_path_factory.mktemp("game"), list(brains), *scenes, engine=True)


@pytest.fixture
def play(toolchain, game):
    """Plays a scene of Game.cs on each runtime, for the lines that they all print."""

    def run(*arguments):
        (output,) = {toolchain.run(game, runtime, arguments) for runtime in toolchain.runtimes}
        return output.splitlines()

    return run
