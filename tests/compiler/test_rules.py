"""Each rule has a file of cases in `rules/`: an MR, a text that it fires on, and a near one that it does not."""

import csv
from pathlib import Path

import pytest
from nlgc.compiler.verdicts import DOUBTS, RULES

FOLDER = Path(__file__).with_name("rules")


@pytest.mark.parametrize("rule", sorted(RULES | DOUBTS))
def test_a_rule_tells_its_cases_apart(build, rule):
    spec = (FOLDER / "cafe.nlg").read_text()
    domain = build(spec.replace("check {", "check { phrasing attested ") if rule == "phrasing" else spec)
    cases = list(csv.reader((FOLDER / f"{rule}.tsv").read_text().splitlines(), delimiter="\t"))[1:]
    assert cases
    for mr, wrong, right in cases:
        assert rule in {problem.rule for problem in domain.checker.check(domain.read(mr), wrong).problems}, wrong
        assert rule not in {problem.rule for problem in domain.checker.check(domain.read(mr), right).problems}, right
