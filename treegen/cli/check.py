"""treegen check"""

import json
from collections import Counter
from typing import Any

import click

from treegen.check.check import Report, check
from treegen.check.dead_rules import Finding
from treegen.cli.solver_options import timeout_option
from treegen.diagnostics import Span, TreegenError, counted
from treegen.project.loading import load_ir

_JSON_VERSION = 1


@click.command()
@click.argument("rules")
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="json is for editors."
)
@timeout_option
def command(rules: str, form: str, timeout: float) -> None:
    """Find errors and dead rules, and prove `never` claims.

    Conditions that never vary and unused declarations are reported too, and fail nothing.
    """
    try:
        brain = load_ir(rules)
    except TreegenError as failure:
        if form == "text":
            raise
        report = Report([Finding("invalid", each) for each in failure.diagnostics], [], "")
    else:
        report = check(brain, timeout)
    if form == "json":
        click.echo(json.dumps(_as_json(report), indent=2, ensure_ascii=False))
    else:
        _print(report, len(brain.rules))
    if not report.passed:
        raise SystemExit(1)


def _print(report: Report, rules: int) -> None:
    for finding in report.findings:
        click.echo(finding.diagnostic, err=finding.diagnostic.severity == "notice")
    for result in report.claims:
        if result.status == "proved":
            click.echo(f"{f'{result.claim.span}: ' if result.claim.span else ''}proved: {result.text}")
    codes = Counter(finding.code for finding in report.findings)
    warnings = sum(finding.diagnostic.severity == "warning" for finding in report.findings)
    statuses = Counter(result.status for result in report.claims)
    totals = [f"{codes['dead-rule']:,} dead"] if codes["dead-rule"] else []
    totals += [counted(warnings, "warning")] if warnings else []
    totals += ["some not settled"] if codes["unsettled"] else []
    totals += [f"{counted(count, 'claim')} {status}" for status, count in statuses.items()]
    click.echo(f"Checked {counted(rules, 'rule')}: {', '.join(totals) or 'nothing found'}.")
    click.echo(report.assumptions)


def _as_json(report: Report) -> dict[str, Any]:
    diagnostics = [
        {
            "code": code,
            "severity": diagnostic.severity,
            **_place(diagnostic.span),
            "message": diagnostic.message,
            "hint": diagnostic.hint,
            "related": [{**_place(span), "message": text} for span, text in related],
        }
        for code, diagnostic, related in report.findings
    ]
    claims = [
        {
            **_place(result.claim.span),
            "claim": result.text,
            "status": result.status,
            "example": result.example and result.example.as_json(),
        }
        for result in report.claims
    ]
    return {
        "version": _JSON_VERSION,
        "passed": report.passed,
        "diagnostics": diagnostics,
        "claims": claims,
        "assumptions": report.assumptions,
    }


def _place(span: Span | None) -> dict[str, Any]:
    file, line, column, length, _ = span or Span("")
    return {"file": file, "line": line, "column": column, "length": length}
