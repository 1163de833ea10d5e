import numpy as np

from tests.awkward import FLOATS
from tests.unity.kits import SAMPLES, program
from treegen import ir
from treegen.language import parse
from treegen.project.loading import load_ir
from treegen.tables import read_table

SAMPLE = SAMPLES / "recording-version1.csv"


def test_each_recording_is_a_new_file_and_whole_without_being_closed(play, toolchain, tmp_path):
    folder = tmp_path / "录像"
    folder.mkdir()
    (folder / "scout-001.csv").write_text("an earlier one")
    play("Recording", folder)
    earlier, *recorded = sorted(folder.iterdir())
    assert earlier.read_text() == "an earlier one"
    assert [path.read_bytes() for path in recorded] == [SAMPLE.read_bytes()] * len(toolchain.runtimes)


def test_a_recording_trains_with_only_the_target(cli):
    result = cli("train", SAMPLE, "--target", "action", "-o", "clone.tgen")
    assert result.exit_code == 0, result.output
    clone, scout = load_ir("clone.tgen"), load_ir(SAMPLES / "scout.tgen")
    assert clone.inputs[:4] == tuple(
        ir.Input(each.name, each.type, each.optional) for each in scout.inputs[:4]
    )
    assert clone.inputs[4].optional
    assert set(clone.numbers[clone.inputs[4].type]) == set(scout.numbers[scout.inputs[4].type])
    assert set(clone.action_named) == set(scout.action_named)


def test_floats_come_back_exactly(play, toolchain, tmp_path):
    drawn = np.random.default_rng(1).integers(-(2**31), 2**31, 5000).astype(np.int32).view(np.float32)
    floats = np.float32([*FLOATS, 100, 1234567, 1.234, np.inf, -np.inf, *drawn[~np.isnan(drawn)]])
    np.savetxt(tmp_path / "bits", floats.view(np.int32), "%d")
    play("RecordingFloats", tmp_path / "new", tmp_path / "bits")
    for number in range(1, len(toolchain.runtimes) + 1):
        path = tmp_path / f"new/scout-{number:03}.csv"
        assert read_table(path).column("health").values.astype(np.float32).tobytes() == floats.tobytes()


def test_no_name_or_result_spoils_a_recording(cli, toolchain, tmp_path):
    inputs = "".join(f"input {name}: int\n" for name in ("_run", "_dt", "hp", "` hp`", "value_"))
    main = """class Program { static void Main(string[] args) {
        using var recorder = new Treegen.OddRecorder(args[0]);
        for (int hp = 0; hp < 9; hp++) recorder.Record(new Treegen.OddBrain.Inputs { Hp = hp }, 1f / hp, 1);
        recorder.Record(default, float.NaN, float.PositiveInfinity); } }"""
    game = program(toolchain, tmp_path, [parse(f"brain Odd\n{inputs}returns float\ndecide: return 0")], main)
    toolchain.run(game, arguments=[tmp_path])
    header = (tmp_path / "odd-001.csv").read_text("utf-8-sig").splitlines()[0]
    assert header == "_run,_dt,_run_,_dt_,hp,hp_2,value_,value_2"
    result = cli("train", "odd-001.csv", "--target", "value_2")
    assert result.exit_code == 0, result.output
    assert "from 8 rows" in result.stdout


def test_a_clone_learned_with_the_schema_loads_into_the_running_game(cli, play, tmp_path):
    schema = ["--schema", SAMPLES / "scout.tgen", "--name", "Scout"]
    assert (
        cli("train", SAMPLE, "--target", "action", *schema, "-o", "clone.tgen", "--to", "json").exit_code == 0
    )
    (tmp_path / "assets").mkdir()
    (tmp_path / "scout.json").rename(tmp_path / "assets/scout.json")
    lines = play("Reloading", tmp_path / "assets")
    assert "> scout.json" in lines
    assert not [line for line in lines if line.startswith("error")]


def test_recorded_arguments_are_learned(game, toolchain, cli, tmp_path):
    toolchain.run(game, arguments=["RecordingATeacher", tmp_path])
    assert [path.name for path in tmp_path.iterdir()] == ["scout-001.csv"]
    schema = ["--schema", SAMPLES / "scout.tgen"]
    assert cli("train", "scout-001.csv", "--target", "action", *schema, "-o", "clone.tgen").exit_code == 0
    hits = [rule for rule in load_ir("clone.tgen").rules if rule.arguments]
    assert len({rule.arguments for rule in hits}) > 1 or "health" in repr(hits[0].arguments)
    # With no schema, they must not pass for inputs, since they give the action away.
    assert cli("train", "scout-001.csv", "--target", "action", "-o", "plain.tgen").exit_code == 0
    assert len(load_ir("plain.tgen").inputs) == len(load_ir(SAMPLES / "scout.tgen").inputs)


def test_a_file_that_lacks_the_columns_for_a_replay_is_left_whole(game, toolchain, tmp_path):
    toolchain.run(game, arguments=["RecordingMoreLater", tmp_path])
    first, second = (read_table(path) for path in sorted(tmp_path.iterdir()))
    assert (first.size, second.size) == (1, 2)
    assert "_memory" in second.extras.keys() - first.extras.keys()
