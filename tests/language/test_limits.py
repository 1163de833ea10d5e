import subprocess
import sys

import numpy as np
import pytest

import treegen
from treegen.ir import limits
from treegen.language import parse
from treegen.reference import decide

HEAD = "brain B\ninput x: float\naction a, b\n"
LIST = "record R:\n v: int\ninput items: R[2]\n"


def nested_blocks(depth, condition="x > 0"):
    ifs = "".join(
        " " * level + f"if {condition if level == depth - 1 else 'x > 0'}:\n" for level in range(1, depth)
    )
    return f"{HEAD}decide:\n{ifs}{' ' * depth}a\n b\n"


def long_sum(depth):
    return " + ".join(["x"] * (depth - 1)) + " > 0"


def call_chain(depth, body="{0}"):
    trees = "".join(f"tree t{n}:\n {body.format(f't{n + 1}')}\n" for n in range(1, depth))
    return f"{HEAD}{trees}tree t{depth}:\n if x > 0: a\ndecide:\n t1\n b\n"


def let_chain(length):
    lets = "".join(f"let v{n} = (v{n + 1} + v{n + 1}) / 2\n" for n in range(length))
    return f"{HEAD}{lets}let v{length} = x\ndecide:\n if v0 > 0: a\n b\n"


def function_chain(length, body):
    lets = "".join(f"let f{n}(y: float) = {body.format(f'f{n + 1}(y)')}\n" for n in range(length))
    return f"{HEAD}{LIST}{lets}let f{length}(y: float) = y\ndecide:\n if f0(x) > 0: a\n b\n"


def nested_ins(depth):
    value = "x"
    for _ in range(depth):
        value = f"(1 if {value} in (x, x) else 0)"
    return nested_blocks(2, f"{value} > 0")


@pytest.mark.parametrize(
    "text",
    [
        nested_blocks(limits.MAX_BLOCK_DEPTH, long_sum(limits.MAX_EXPRESSION_DEPTH)),
        call_chain(limits.MAX_CALL_DEPTH, "{0}\n {0}"),
        let_chain(3000),
        f"{HEAD}decide:\n if {'(' * 3000}x > 0{')' * 3000}: a\n b",
    ],
    ids=["deepest", "trees that call twice", "lets that use twice", "brackets"],
)
def test_a_brain_at_the_limits_works(text):
    brain = treegen.parse(text)
    assert list(brain.predict({"x": np.array([1.0, -1.0])})) == ["a", "b"]
    assert treegen.parse(brain.to_source()).to_source() == brain.to_source()


def test_the_deepest_calls_fit_in_the_stack_of_the_reference():
    brain = parse(function_chain(limits.MAX_EXPRESSION_DEPTH - 3, "{0}"))
    assert [decide(brain, {"x": x}).action for x in (1, -1)] == ["a", "b"]


def test_an_in_that_repeats_its_operand_cannot_double_at_each_level():
    with pytest.raises(treegen.TreegenError, match="write this with"):
        parse(nested_ins(40))


PAST_THE_LIMITS = {
    "blocks": lambda: nested_blocks(limits.MAX_BLOCK_DEPTH + 1),
    "very deep blocks": lambda: nested_blocks(1200),
    "expression": lambda: nested_blocks(2, long_sum(limits.MAX_EXPRESSION_DEPTH + 1)),
    "very deep expression": lambda: nested_blocks(2, "not " * 20_000 + "x > 0"),
    "calls": lambda: call_chain(limits.MAX_CALL_DEPTH + 1),
    "functions that call": lambda: function_chain(3000, "{0}"),
    "functions that call twice": lambda: function_chain(40, "{0} + {0}"),
    "folds through functions": lambda: function_chain(limits.MAX_LOOP_DEPTH + 1, "sum({0} for i in items)"),
    "list size": lambda: nested_blocks(2) + LIST.replace("[2]", "[1001]"),
    "list in a test": lambda: (
        f'{nested_blocks(2)}{LIST}test "t":\n given items = [{"(), " * 1001}]\n expect a'
    ),
    "size": lambda: HEAD + "#" * limits.MAX_RULE_FILE_BYTES,
    "one line": lambda: nested_blocks(2, long_sum(5_000_000)),
    "lines": lambda: HEAD + "decide:\n" + " a\n" * 5_000_000,
}
CAPPED = """
import resource, runpy
resource.setrlimit(resource.RLIMIT_AS, (2**29, 2**29))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
runpy.run_module("treegen", run_name="__main__")
"""


def capped_refusal(folder, text):
    if sys.platform != "linux":
        pytest.skip("the caps are set with setrlimit")
    (folder / "big.tgen").write_text(text, "utf-8")
    command = [sys.executable, "-c", CAPPED, "build", folder / "big.tgen", "--to", "python"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    return done.stderr.splitlines()[0]


@pytest.mark.parametrize("kind", PAST_THE_LIMITS)
def test_past_a_limit_the_refusal_fits_in_little_time_and_memory(tmp_path, kind):
    assert "that is the limit" in capped_refusal(tmp_path, PAST_THE_LIMITS[kind]())


def test_a_line_of_unclosed_quotes_is_read_once(tmp_path):
    lines = [f"{quote}\\" * 100_000 for quote in '`"“']
    assert "unexpected character" in capped_refusal(tmp_path, "\n".join(lines))
