"""What an audit or a checkpoint found."""

from collections.abc import Sequence
from textwrap import fill
from typing import NamedTuple

import polars as pl

INDENT = " " * 10


class Finding(NamedTuple):
    passed: bool
    evidence: str
    remedy: str = ""  # what to do next


def joined(findings: Sequence[Finding]) -> Finding:
    """One finding from several. If any failed, it speaks of those alone, with the first remedy."""
    shown = [finding for finding in findings if not finding.passed] or findings
    evidence = " ".join(dict.fromkeys(finding.evidence for finding in shown))
    remedy = next(filter(None, (finding.remedy for finding in shown)), "")
    return Finding(all(finding.passed for finding in findings), evidence, remedy)


def check(passed: object, evidence: str, remedy: str) -> Finding:
    return Finding(bool(passed), evidence, "" if passed else remedy)


def findings_frame(findings: dict[str, Finding]) -> pl.DataFrame:
    rows = [(n, name, *finding) for n, (name, finding) in enumerate(findings.items(), 1)]
    return pl.DataFrame(rows, ["number", "name", "passed", "evidence", "next"], orient="row")


def findings_text(frame: pl.DataFrame) -> str:

    blocks = []
    for number, name, passed, evidence, remedy in frame.iter_rows():
        texts = [evidence, *([f"Next: {remedy}"] if remedy else [])]
        lines = (fill(text, 100, initial_indent=INDENT, subsequent_indent=INDENT) for text in texts)
        blocks.append("\n".join([f"{number:>2}  {'pass' if passed else 'FAIL'}  {name}", *lines]))
    return "\n".join(blocks)
