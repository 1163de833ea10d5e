import os
import shutil

import pytest

from tests.memory.test_between_targets import COUNTER
from tests.memory.test_generated import EDITS
from tests.parity.agreement import assert_agreement
from tests.strategies import random_brain
from tests.targets.generated import GAME_LOOP, PARTY, source
from treegen.verify.comparison import compare
from treegen.verify.probes import make_probes
from treegen.verify.runners.cpp import CPP, STRICT
from treegen.verify.toolchain import ProgramError, execute

pytestmark = pytest.mark.skipif(
    not (os.environ.get("CI") or all(map(shutil.which, ("g++", "clang++")))), reason="needs g++ and clang++"
)
SANITISED = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def printed(folder, text, build="g++"):
    (folder / "main.cpp").write_text(text, encoding="utf-8")
    execute([*build.split(), *STRICT.split(), "-Wpedantic", folder / "main.cpp", "-o", folder / "main"])
    return execute([folder / "main"])


def test_the_game_loop(examples, tmp_path, cli):
    cli("build", examples / "guard.tgen", "--to", "cpp", "-o", tmp_path)
    assert printed(tmp_path, (examples / "loops/game.cpp").read_text()) == GAME_LOOP


def test_optimised_and_sanitised_builds_agree(toolchain):
    runner = CPP._replace(runtimes=(CPP.runtimes[0], f"g++ -O0 {SANITISED}", "clang++ -O3 -march=native"))
    batch = [make_probes(random_brain(seed), random_rows=100, rounds=1) for seed in range(500, 512)]
    for comparison in compare(batch, toolchain, [runner]):
        assert_agreement(comparison, toolchain)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_product_is_never_fused_with_a_sum(compiler, tmp_path):
    rules = "brain A\ninput n: int\ninput m: int\nreturns float\ndecide: return n * n - (m - 1) * (m + 1)\n"
    main = 'volatile int n = 2147483647; int main() { std::printf("%g", treegen::a::decide({n, n}).value); }'
    build = f"{compiler} -O3 -march=native -ffp-contract=fast"
    # Both products round to one double. Fused, one would stay exact and the difference would not be 0.
    assert printed(tmp_path, f"{source(rules, 'cpp')}#include <cstdio>\n{main}", build) == "0"


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_fast_math_is_refused(compiler, tmp_path):
    with pytest.raises(ProgramError, match="need exact floats"):
        printed(tmp_path, source("brain A\naction a\ndecide: a\n", "cpp"), f"{compiler} -ffast-math")


def test_a_saved_memory_keeps_what_still_has_a_meaning(tmp_path):
    text, main, expected = "#include <cstdio>\n", "", []
    for n, (before, played, after, decided) in enumerate(EDITS.values()):
        text += source(before.replace("brain A", f"brain Old{n}"), "cpp")
        text += source(after.replace("brain A", f"brain New{n}"), "cpp")
        main += f"old{n}::Memory old{n}(1);" + "".join(
            f"decide(old{n}::Inputs{{{x}}}, old{n}, 1);" for x in played
        )
        main += f"auto saved{n} = save(old{n});"
        main += f"auto new{n} = new{n}::load(saved{n}.slots, sizeof saved{n} / sizeof *saved{n}.slots);"
        for words in decided:
            action, *arguments = words.split()
            main += f"{{ auto d = decide(new{n}::Inputs{{0}}, new{n}, 1); std::puts(label(d.action));"
            main += {0: "", 1: "std::puts(label(d.d));", 2: 'std::printf("%d %s ", d.n, label(d.m));'}[
                len(arguments)
            ]
            main += "}"
            expected += [action, *arguments]
    assert printed(tmp_path, f"{text}using namespace treegen; int main() {{ {main} }}").split() == expected


def test_a_list_takes_a_pointer_and_a_count_of_any_type(tmp_path):
    main = """
        int main()
        {
            treegen::party::Unit units[] = { { 1 }, { 1 }, { 1 } };
            treegen::party::Inputs inputs;
            volatile std::size_t count = 2;
            inputs.allies = { units, count };
            std::printf("%g", decide(inputs).value);
        }
    """
    assert printed(tmp_path, f"{source(PARTY, 'cpp')}#include <cstdio>\n{main}") == "2"


def test_a_float_state_that_became_an_int_is_saturated(tmp_path):
    text = source(COUNTER.format("Old", "float", 0), "cpp") + source(COUNTER.format("New", "int", 0), "cpp")
    main = """
        int main()
        {
            treegen::old::Memory memory;
            for (float held : { 2.5f, 3e9f, INFINITY })
            {
                memory.n = held;
                auto saved = save(memory);
                std::printf("%d ", treegen::new_::load(saved.slots, sizeof saved / sizeof *saved.slots).n);
            }
        }
    """
    assert (
        printed(tmp_path, f"{text}#include <cstdio>\n#include <initializer_list>\n{main}")
        == "2 2147483647 7 "
    )
