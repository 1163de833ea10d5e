"""Words the path on which `decide` reaches no result."""

from typing import assert_never

from treegen import ir
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import expression_text, name_text


def uncovered(brain: ir.Brain) -> list[Diagnostic]:
    if ir.DECIDE in brain.total_trees:
        return []
    # Follow the last statement of each block inwards, since that is where an `else` is missing.
    steps: list[str] = []
    block: ir.Block = brain.decide.body
    span = brain.decide.span
    hint = "add an 'else', or end 'decide' with a result that has no condition"
    while block:
        last = block[-1]
        for earlier in block[:-1]:
            if isinstance(earlier, ir.If | ir.Match) and all(
                brain.always_decides(*b.body) for b in earlier.branches
            ):
                steps += _way_out(earlier, brain)[0]
        more, block = _way_out(last, brain)
        steps += more
        span = last.span or span
    if isinstance(last, ir.Best | ir.Choose):
        hint = "add an arm with a plain number and no 'when', or end 'decide' with a result"
    elif isinstance(last, ir.Pick | ir.Sequence | ir.Pass):
        hint = "end 'decide' with a result that has no condition"
    path = " and ".join(steps if len(steps) <= 8 else [*steps[:2], "...", *steps[-5:]])
    return [Diagnostic(f"nothing is decided when {path}" if path else "nothing is decided", span, hint)]


def _way_out(statement: ir.Statement, brain: ir.Brain) -> tuple[list[str], ir.Block]:
    """What must hold for a statement to fall through, and the body that it then falls through."""

    def bracketed(condition: ir.Expr) -> str:
        text = expression_text(condition, brain)
        return f"({text})" if isinstance(condition, ir.Logic | ir.Conditional) else text

    match statement:
        case ir.Call(tree):
            return [], brain.tree_named[tree].body
        case ir.Keep():
            return ["there is no earlier decision to keep"], ()
        case ir.Choose(options) | ir.Best(options):
            word = "'choose'" if isinstance(statement, ir.Choose) else "'best'"
            for number, option in enumerate(options, 1):
                if not brain.always_decides(*option.body):
                    return [f"{word} picks arm {number}"], option.body
            return [f"every arm of {word} is left out"], ()
        case ir.Pick():
            return [f"'pick' finds no item in {name_text(statement.list)}"], ()
        case ir.Sequence():
            return ["the last step of the sequence ends"], ()
        case ir.If() | ir.Match():
            steps: list[str] = []
            for branch in statement.branches:
                taken = ir.present(branch.condition)
                if not brain.always_decides(*branch.body):
                    return [*steps, *map(bracketed, taken)], branch.body
                steps += (bracketed(c.operand if isinstance(c, ir.Not) else ir.Not(c)) for c in taken)
            return steps, ()
        case ir.Act() | ir.Return() | ir.Pass():
            return [], ()
        case _:
            assert_never(statement)
