import os
import subprocess
import sys
from pathlib import Path

import pytest

from treegen.project import watching

ROOT = Path(__file__).parents[2]


def test_it_follows_includes_new_files_and_settings_and_keeps_the_last_good_output(save, tmp_path):
    rules, built = save("ai/guard.tgen"), tmp_path / "out/guard.py"
    save(rules, rules.read_text() + 'include "../part.tgen"\n')
    save("part.tgen", "action first\n")
    save("treegen.toml", 'rules = ["ai"]\n[build]\npython = "out"\n')
    command = [sys.executable, "-m", "treegen", "build", "--watch"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as watcher:

        def next_build():
            lines = []
            for line in watcher.stderr:
                if line.startswith("watching"):
                    return "".join(lines)
                lines.append(line)
            pytest.fail("".join(lines))

        try:
            next_build()
            good = built.read_text("utf-8")
            save("part.tgen", "action (\n")
            assert "part.tgen:1:8: error" in next_build()
            assert built.read_text("utf-8") == good
            save("part.tgen", "action second\n")
            assert "wrote" in next_build()
            assert "SECOND" in built.read_text("utf-8")
            with built.open():  # Windows cannot replace a file that is open
                save("part.tgen", "action third\n")
                assert ("cannot write" if os.name == "nt" else "wrote") in next_build()
            assert os.name != "nt" or "wrote" in next_build()
            assert "THIRD" in built.read_text("utf-8")
            save("ai/orcs/orc.tgen", brain="Orc")
            assert "orc.py" in next_build()
            save("treegen.toml", 'rules = ["ai/orcs"]\n[build]\npython = "out"\n')
            assert "removed" in next_build()
        finally:
            watcher.kill()


def test_an_edit_is_built_once_the_output_is_no_longer_held(save, cli, monkeypatch):
    save("guard.tgen")
    replace, attempts = Path.replace, []

    def held_twice(self, target):
        attempts.append(target)
        if len(attempts) <= 2:
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    def sleep(_):
        naps.append(_)
        if Path("guard.py").exists() or len(naps) > 100:
            raise KeyboardInterrupt

    naps = []
    monkeypatch.setattr(Path, "replace", held_twice)
    monkeypatch.setattr(watching.time, "sleep", sleep)
    monkeypatch.setattr(watching.time, "monotonic", lambda: sum(naps))
    log = cli("build", "guard.tgen", "--to", "python", "--watch").stderr
    assert log.count("Access is denied") == 1
    assert "wrote guard.py" in log
