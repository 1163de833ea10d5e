"""Finds where an unknown can reach an int, bool or enum argument, which would pass it on as 0 or the like.

It asks about a copy in which `heal(target: ally)` is `heal(target: ally, probe: ally is unknown)`.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from treegen import ir
from treegen.arrays import Array
from treegen.check.claims import doubt
from treegen.check.examples import replayed
from treegen.check.findings import Finding
from treegen.check.proving.flow import Flow
from treegen.check.proving.prover import Prover, Question
from treegen.check.proving.solver import Deadline
from treegen.check.proving.timelines import Made
from treegen.check.proving.world import World, planned
from treegen.diagnostics import Diagnostic
from treegen.ir.notation import expression_text, name_text, value_text

_PROBE = "\0probe of "
_NESTED = ("body", "branches", "arms", "options", "steps")

_Passed = tuple[ir.Act, ir.Argument, ir.Expr]


def unknown_arguments(brain: ir.Brain, seconds: float) -> Iterator[Finding]:
    passed: list[_Passed] = [
        (rule, argument, value)
        for rule in brain.rules
        if isinstance(rule, ir.Act)
        for argument, value in zip(brain.action_named[rule.action].arguments, rule.arguments, strict=True)
        if argument.type is not ir.FLOAT and not isinstance(value, ir.Literal | ir.Predicate)
    ]
    if not passed:
        return
    prover, deadline = Prover(World([planned(_probed(brain))])), Deadline(seconds)
    passed = [each for each in passed if each[0].number in prover.now.flows[0].fires]
    while (verdict := prover.settle(_question(prover, passed), deadline.share(0.5))).example:
        example = replayed(prover.world, verdict.example, [brain])
        [path] = example.turns[-1].paths
        hint = example.hint("These inputs show it:", "A fresh NPC comes to it like this:")
        found = [
            each
            for each in passed
            if each[0] is path.rule and path.events[-1].scope.holds(ir.IsUnknown(each[2]))
        ]
        assert found
        for each in found:
            yield _finding(
                brain, each, "{} can be unknown here, and {}", f"test that it 'is known' first. {hint}"
            )
        passed = [each for each in passed if not any(each is other for other in found)]
    for each in () if verdict.proved else passed:
        verdict = prover.settle(_question(prover, [each])._replace(is_played=False), deadline.share(0.5))
        if not verdict.proved:
            hint = doubt(verdict, prover.world.has_memory)
            yield _finding(brain, each, "not proved that {} is known here; if it is not, {}", hint)


def _finding(brain: ir.Brain, passed: _Passed, message: str, hint: str) -> Finding:
    rule, argument, value = passed
    text, blank = expression_text(value, brain, type_is_settled=True), value_text(brain.blank(argument.type))
    outcome = f"{name_text(rule.action)} would get {name_text(argument.name)}: {blank}"
    return Finding(
        "unknown-argument", Diagnostic(message.format(f"'{text}'", outcome), value.span or rule.span, hint)
    )


def _question(prover: Prover, passed: list[_Passed]) -> Question:
    circuit, results = prover.world.circuit, prover.world.sides[0].program.results
    probes = [(rule.number, results[_PROBE + each.name]) for rule, each, _ in passed]

    def happens(flows: list[Flow]) -> int:
        [flow] = flows
        return circuit.any(
            circuit.both(flow.fires[rule].reach, circuit.among(flow.results[rule][probe], [1]))
            for rule, probe in probes
        )

    def judge(made: list[Made]) -> Array:
        [(decisions, slots)] = made
        found: Array = np.any([(decisions.rule == rule) & (slots[probe] == 1) for rule, probe in probes], 0)
        return found

    return Question(happens, judge, hint=happens)


def _probed(brain: ir.Brain) -> ir.Brain:
    def rewritten(node: Any) -> Any:
        if isinstance(node, ir.Act):
            return replace(node, arguments=(*node.arguments, *map(ir.IsUnknown, node.arguments)))
        nested = {
            name: tuple(map(rewritten, getattr(node, name)))
            for name in _NESTED
            if name in node.__match_args__
        }
        return replace(node, **nested)

    actions = [
        replace(
            each,
            arguments=(*each.arguments, *(ir.Argument(_PROBE + a.name, ir.BOOL) for a in each.arguments)),
        )
        for each in brain.actions
    ]
    return replace(brain, actions=tuple(actions), trees=tuple(map(rewritten, brain.trees)), claims=())
