"""Everything that `treegen check` asks of a brain."""

from dataclasses import dataclass

from treegen import ir
from treegen.check.arguments import unknown_arguments
from treegen.check.claims import ClaimResult, settle_claim
from treegen.check.dead_rules import constant_conditions, dead_rules, stuck_chooses
from treegen.check.examples import assumptions
from treegen.check.findings import Finding
from treegen.check.proving.prover import Prover
from treegen.check.proving.reachability import Reachability
from treegen.check.proving.solver import Deadline
from treegen.check.proving.world import World, planned
from treegen.check.unused import unused_declarations
from treegen.diagnostics import Span


@dataclass(frozen=True)
class Report:
    findings: list[Finding]  # by file and line
    claims: list[ClaimResult]
    assumptions: str

    @property
    def passed(self) -> bool:
        return all(finding.diagnostic.severity != "error" for finding in self.findings)


def check(brain: ir.Brain, seconds: float) -> Report:
    """`seconds` is the solver's time for each claim, and for the search for dead rules."""
    prover = Prover(World([planned(brain)]))
    flow = prover.now.flows[0]
    found = Reachability(prover, Deadline(seconds))
    claims = [settle_claim(prover, position, seconds) for position in range(len(brain.claims))]
    findings = [
        *constant_conditions(flow, found),
        *dead_rules(flow, found),
        *stuck_chooses(flow, found),
        *unknown_arguments(brain, seconds),
        *(Finding("unused", notice) for notice in unused_declarations(brain, flow.side.plan.fields_read)),
        *(each.finding for each in claims if each.finding),
    ]
    findings.sort(key=lambda finding: (finding.diagnostic.span or Span(""))[:3])
    return Report(findings, claims, assumptions(prover.world))
