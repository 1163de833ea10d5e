"""Proves or breaks `never` claims."""

from typing import Literal, NamedTuple

from treegen import ir
from treegen.arrays import Array
from treegen.check.examples import Example, replayed
from treegen.check.proving.flow import Flow
from treegen.check.proving.prover import MOST_DECISIONS, Prover, Question, Verdict
from treegen.check.proving.solver import Deadline
from treegen.check.proving.timelines import Made
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import expression_text, name_text
from treegen.reference.paths import MOST_PATH_LINES


class ClaimResult(NamedTuple):
    claim: ir.Claim
    text: str
    status: Literal["proved", "broken", "not proved"]
    example: Example | None = None
    doubt: str = ""  # why it is not proved

    def diagnostic(self) -> Diagnostic:
        if not self.example:
            return Diagnostic(f"not proved: {self.text}", self.claim.span, self.doubt)
        turns = self.example.turns
        lines = [
            "a fresh NPC breaks it like this:" if len(turns) > 1 else "these inputs break it:",
            *("  " + line for line in self.example.lines()),
            "the path of that decision:",
            *("  " + line for line in turns[-1].paths[0].lines(MOST_PATH_LINES)),
        ]
        return Diagnostic(f"this claim is broken: {self.text}", self.claim.span, "\n".join(lines))


def settle_claim(prover: Prover, claim: ir.Claim, seconds: float) -> ClaimResult:
    world, brain = prover.world, prover.world.brains[0]

    def applies(flows: list[Flow]) -> int:
        return flows[0].holds(claim.condition)

    def happens(flows: list[Flow]) -> int:
        return world.circuit.both(applies(flows), flows[0].decides(claim.action))

    def judge(made: list[Made]) -> Array:
        frame, decisions = made[0]
        broken: Array = (decisions.action == world.actions[claim.action]) & (
            frame.evaluate(claim.condition) == 1
        )
        return broken

    text = f"never {name_text(claim.action)}"
    if claim.condition != ir.Literal(True, ir.BOOL):
        text += f" when {expression_text(claim.condition, brain)}"
    verdict = prover.settle(Question(happens, judge, hint=applies), Deadline(seconds))
    if verdict.example:
        return ClaimResult(claim, text, "broken", replayed(world, verdict.example))
    if verdict.proved:
        return ClaimResult(claim, text, "proved")
    return ClaimResult(claim, text, "not proved", doubt=doubt(verdict, world.has_memory))


def doubt(verdict: Verdict, has_memory: bool) -> str:
    if verdict.timed_out or not has_memory:
        return "the solver ran out of time, and found no example either; a longer --timeout may settle it"
    return (
        f"no example was found in {MOST_DECISIONS} decisions from a fresh NPC,"
        " but memory or chance may allow one that could not be ruled out"
    )
