"""treegen check"""

import json
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from treegen.check.check import Report, check
from treegen.check.findings import Finding
from treegen.cli.solver_options import timeout_option
from treegen.diagnostics import Span, TreegenError, counted
from treegen.project.discovery import find_brains, includers, is_in, named_or_project
from treegen.project.loading import load_ir

_JSON_VERSION = 1


@click.command()
@click.argument("rules", nargs=-1)
@click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text", help="json is for editors."
)
@timeout_option
def command(rules: tuple[str, ...], form: str, timeout: float) -> None:
    """Find errors and dead rules, and prove `never` claims.

    Conditions that never vary and unused declarations are reported too, and fail nothing. A file with no
    `brain` line is checked within the brains that include it.
    """
    found = find_brains(named_or_project(rules))
    problems, reports = found.problems, []

    def note(file: Path, report: Report, rule_count: int) -> None:
        reports.append(report)
        if form == "text":
            _print(report, rule_count, f" of {file}" if len(found.read) != 1 or found.loose_parts else "")

    for file, brain in found.brains.items():
        note(file, check(brain, timeout), len(brain.rules))
    for part in found.loose_parts:
        users = includers(part)
        problems += users.problems
        for file, brain in users.brains.items():
            whole = check(brain, timeout)
            findings = [each for each in whole.findings if is_in(each.diagnostic.span, part)]
            claims = [each for each in whole.claims if is_in(each.claim.span, part)]
            rule_count = sum(is_in(rule.span, part) for rule in brain.rules)
            note(file, replace(whole, findings=findings, claims=claims), rule_count)
        if not users.read:
            try:
                load_ir(part, declarations_only=True)
            except TreegenError as failure:
                problems += failure.diagnostics
            else:
                click.echo(
                    f"Checked the names and types of {part}, which no brain includes.", err=form != "text"
                )
    total = Report(
        [Finding("invalid", each) for each in problems] + [each for one in reports for each in one.findings],
        [each for one in reports for each in one.claims],
        "\n".join(dict.fromkeys(one.assumptions for one in reports)),
    )
    if form == "json":
        click.echo(json.dumps(_as_json(total), indent=2, ensure_ascii=False))
    elif problems:
        raise TreegenError(*problems)
    if not total.passed:
        raise SystemExit(1)


def _print(report: Report, rules: int, where: str) -> None:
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
    click.echo(f"Checked {counted(rules, 'rule')}{where}: {', '.join(totals) or 'nothing found'}.")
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
