"""`treegen check`, `test` and `diff` as whole commands, on rule files of several shapes and sizes."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from benchmarks.measure import TREEGEN, Row, best_times, fresh_seed, process

EXAMPLES = Path(__file__).parent.parent / "examples"
EXAMPLE = EXAMPLES / "stealth" / "guard.tgen"
INPUTS, ACTIONS = 12, 8
HEAD = [
    "brain Large",
    *(f"input x{at}: float in 0..100" for at in range(INPUTS)),
    "input alarm: bool",
    *(f"action a{at}" for at in range(ACTIONS)),
    "action hide",
    "never hide when not alarm",
]
Shape = Callable[[Random, int], list[str]]


def _threshold(random: Random, at: int) -> str:
    return (
        f"x{at} < {random.uniform(2, 30):.2f}"
        if random.random() < 0.5
        else f"x{at} >= {random.uniform(70, 98):.2f}"
    )


def _calculation(random: Random, at: int) -> str:
    other = (at + random.randrange(1, INPUTS)) % INPUTS
    return random.choice(
        [
            f"x{at} + 2 * x{other} > {random.uniform(220, 290):.1f}",
            f"x{at} - x{other} > {random.uniform(40, 90):.1f}",
            f"x{at} / (x{other} + 1) < {random.uniform(0.02, 0.3):.3f}",
            f"x{at} * x{other} > {random.uniform(6000, 9000):.0f}",
        ]
    )


def _flat(random: Random, rules: int, terms: int, first: Callable[[Random, int], str]) -> list[str]:
    lines = ["decide:", "    if alarm and x0 < 1: hide"]
    for _ in range(rules - 2):
        one, *others = random.sample(range(INPUTS), terms)
        condition = " and ".join([first(random, one), *(_threshold(random, at) for at in others)])
        lines.append(f"    if {condition}: a{random.randrange(ACTIONS)}")
    return [*lines, "    a0"]


def flat(random: Random, rules: int) -> list[str]:
    """A priority list whose rules overlap at random, so that some are shadowed by several together."""
    return _flat(random, rules, 4 if rules <= 1000 else 6, _threshold)


def crowded(random: Random, rules: int) -> list[str]:
    """Rules so wide that most are dead."""
    return _flat(random, rules, 2, _threshold)


def flat_with_arithmetic(random: Random, rules: int) -> list[str]:
    return _flat(random, rules, 4, _calculation)


def nested(random: Random, rules: int, calculates: bool = False) -> list[str]:
    """A tree as the trainer writes them, where each split lies within the ones above."""

    def split(leaves: int, box: dict[int, tuple[float, float]], indent: str) -> Iterator[str]:
        if leaves == 1:
            yield f"{indent}a{random.randrange(ACTIONS)}"
            return
        at = random.randrange(INPUTS)
        low, high = box.get(at, (0, 100))
        cut = round(low + (high - low) * random.uniform(0.3, 0.7), 4)
        left = max(round(leaves * random.uniform(0.3, 0.7)), 1)
        tilt = f" + x{(at + 1) % INPUTS} / 50" if calculates and random.random() < 0.5 else ""
        yield f"{indent}if x{at}{tilt} <= {cut}:"
        yield from split(left, box | {at: (low, cut)}, indent + "    ")
        yield f"{indent}else:"
        yield from split(leaves - left, box | {at: (cut, high)}, indent + "    ")

    return ["decide:", "    if alarm and x0 < 1: hide", *split(rules - 1, {}, "    ")]


def nested_with_arithmetic(random: Random, rules: int) -> list[str]:
    return nested(random, rules, calculates=True)


def shared(random: Random, rules: int) -> list[str]:
    """Each let and tree uses the one before it twice, so inlining would double the size at every level."""
    lines = ["let c0 = x0 < 50", "tree t0:", "    if alarm and x0 < 1: hide"]
    for level in range(1, rules):
        one, other, third = (_threshold(random, at) for at in random.sample(range(INPUTS), 3))
        lines += [
            f"let c{level} = (c{level - 1} and {one}) or (not c{level - 1} and not {one})",
            f"tree t{level}:",
            f"    if {other}: t{level - 1}",
            f"    if c{level} and {other} and {third}: a{random.randrange(ACTIONS)}",
            f"    t{level - 1}",
        ]
    return [*lines, "decide:", f"    t{rules - 1}", "    a0"]


def _tests(random: Random, count: int) -> list[str]:
    return [
        line
        for number in range(count)
        for line in (
            f'test "case {number}":',
            "    given alarm = true, "
            + ", ".join(f"x{at} = {random.randrange(100) * at % 100}" for at in range(INPUTS)),
            "    expect hide",
        )
    ]


def _timed(work: str, *arguments: object, note: str = "") -> Row:
    return Row(work, best_times(process([*TREEGEN, *arguments], statuses=(0, 1)), repeats=2)[0], note=note)


def run(quick: bool) -> Iterator[Row]:
    random = Random(fresh_seed())
    cases: list[tuple[Shape, int]] = [(shared, 100)]
    cases += [
        (shape, 1000) for shape in (flat, crowded, flat_with_arithmetic, nested, nested_with_arithmetic)
    ]
    cases += [] if quick else [(flat, 10_000), (nested, 50_000)]
    yield _timed("check, the stealth guard", "check", EXAMPLE)
    yield _timed("test, the stealth guard", "test", EXAMPLE)
    yield _timed("diff, the stealth guard with itself", "diff", EXAMPLE, EXAMPLE)
    for example in (EXAMPLES / "healer.tgen", *sorted(EXAMPLES.glob("games/*.tgen"))):
        yield _timed(f"check, {example.name}", "check", example, note="goal: 5 s")
    with tempfile.TemporaryDirectory() as folder:

        def written(name: str, *lines: str) -> Path:
            (path := Path(folder, f"{name}.tgen")).write_text("\n".join([*HEAD, *lines]) + "\n", "utf-8")
            return path

        for shape, rules in cases:
            lines = shape(random, rules)
            old, what = written("old", *lines), f"{rules:,} rules, {shape.__name__.replace('_', ' ')}"
            yield _timed(f"check, {what}", "check", old, note="goal: 5 s" if rules == 1000 else "")
            if shape in (flat, nested):
                tested = written("tested", *lines, *_tests(random, rules // 10))
                yield _timed(f"test, {what}, {rules // 10:,} tests", "test", tested)
                edited = written("edited", *lines[:-1], lines[-1].rpartition("a")[0] + "hide")
                yield _timed(f"diff, {what}, the last one edited", "diff", old, edited)
                turned = written(
                    "turned",
                    *(line.replace("x1 <= ", "not x1 > ").replace("x1 < ", "not x1 >= ") for line in lines),
                )
                yield _timed(f"diff, {what}, comparisons turned round", "diff", old, turned)
