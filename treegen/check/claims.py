"""Proves or breaks `never` claims."""

from typing import Literal, NamedTuple

from treegen import ir
from treegen.arrays import Array
from treegen.check.examples import Example, replayed
from treegen.check.findings import Finding
from treegen.check.proving.flow import Flow
from treegen.check.proving.prover import MOST_DECISIONS, Prover, Question, Verdict
from treegen.check.proving.solver import Deadline
from treegen.check.proving.timelines import Made
from treegen.diagnostics import Diagnostic, listing
from treegen.ir.notation import expression_text, name_text

_SHARE_FOR_THE_CONDITION = 0.025  # of the time


class ClaimResult(NamedTuple):
    claim: ir.Claim
    text: str
    status: Literal["proved", "broken", "not proved"]
    finding: Finding | None = None  # unless it is proved
    example: Example | None = None


def settle_claim(prover: Prover, position: int, seconds: float) -> ClaimResult:
    world, side = prover.world, prover.world.sides[0]
    brain, claim = side.brain, side.brain.claims[position]

    def applies(flows: list[Flow]) -> int:
        return flows[0].claimed(position)

    def happens(flows: list[Flow]) -> int:
        return world.circuit.both(applies(flows), flows[0].decides(claim.action))

    def judge(made: list[Made]) -> Array:
        [(decisions, slots)] = made
        broken: Array = (decisions.action == world.actions[claim.action]) & (
            slots[side.program.claims[position]] == 1
        )
        return broken

    def failure(code: str, message: str, hint: str, example: Example | None = None) -> ClaimResult:
        finding = Finding(code, Diagnostic(f"{message}: {text}", claim.span, hint))
        return ClaimResult(claim, text, "broken" if example else "not proved", finding, example)

    text = f"never {name_text(claim.action)}"
    if claim.condition != ir.Literal(True, ir.BOOL):
        text += f" when {expression_text(claim.condition, brain)}"
    verdict = prover.settle(Question(happens, judge, hint=applies), Deadline(seconds))
    if verdict.example:
        example = replayed(world, verdict.example)
        [path] = example.turns[-1].paths
        assert path.decision.action == claim.action and path.scope.holds(claim.condition)
        hint = example.hint("these inputs break it:", "a fresh NPC breaks it like this:")
        return failure("broken-claim", "this claim is broken", hint, example)
    if not verdict.proved:
        return failure("unproved-claim", "not proved", doubt(verdict, world.has_memory))
    # Only the declarations count here. That the rules keep a condition false may be just what is claimed.
    literals = [prover.now.lawful, applies(prover.now.flows)]
    if prover.is_impossible(literals, Deadline(seconds * _SHARE_FOR_THE_CONDITION)):
        return failure("empty-claim", "this claim's condition can never hold", _why_empty(brain, claim))
    return ClaimResult(claim, text, "proved")


def doubt(verdict: Verdict, has_memory: bool) -> str:
    if verdict.timed_out or not has_memory:
        return "the solver ran out of time, and found no example either; a longer --timeout may settle it"
    return (
        f"no example was found in {MOST_DECISIONS} decisions from a fresh NPC,"
        " but memory or chance may allow one that could not be ruled out"
    )


def _why_empty(brain: ir.Brain, claim: ir.Claim) -> str:
    tests = (each for each in ir.subexpressions(claim.condition) if isinstance(each, ir.IsUnknown))
    read = brain.read_by(test.operand for test in tests)
    never = [
        name_text(each.name)
        for each in brain.inputs
        if not each.optional and ir.Ref(each.name, each.type) in read
    ]
    if never:
        return f"if the game may pass an unknown for {listing(never)}, put '?' after the type"
    return "the declared types and ranges rule it out, so it would be proved whatever the rules did"
