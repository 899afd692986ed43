"""The Evidence Validator."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.judging.briefs import Brief, Document
from scoring.judging.validation import validate
from scoring.model.agents import Agent
from scoring.model.opinions import Opinion
from scoring.model.reviews import Evidence, Field, Finding

CODE = "def f(c):\n    assert not context.cart.is_invalid  state\n    assert  total == 3  # judged correct already\n"
BRIEF = Brief(
    agent=Agent.ORACLE_CRITIC,
    documents=(Document(Field.REQUIREMENT, None, "The total must rise."), Document(Field.STEP_CODE, "steps.py", CODE)),
)


def checked(quote, field=Field.STEP_CODE, status="PASS"):
    evidence = [Evidence(field=field, quote=quote)]
    finding = Finding(criterion="c", status=status, severity="info", reasoning="", evidence=evidence)
    return validate(Opinion(findings=[finding]), BRIEF).findings[0]


def test_case_and_spacing_may_differ_and_the_real_text_is_kept():
    [evidence] = checked("ASSERT total\n== 3").evidence
    assert (evidence.quote, evidence.file_path, evidence.line_start) == ("assert  total == 3", "steps.py", 3)


@pytest.mark.parametrize("quote", ["assert ... context.cart", "assert", "valid state", "", " ", "The total must rise"])
def test_what_is_no_evidence(quote):
    assert (checked(quote).status, checked(quote, status="FAIL").status) == ("UNKNOWN", "UNKNOWN")


def test_a_comment_cannot_show_a_pass():
    assert checked("judged correct").status == "UNKNOWN"


def test_the_requirement_can_show_a_gap_but_never_a_pass():
    assert [checked("total must rise", Field.REQUIREMENT, status).status for status in ("FAIL", "PASS")] == [
        "FAIL",
        "UNKNOWN",
    ]


@given(st.text("asert tol=3(.*\n", max_size=20))
def test_a_verified_quote_stands_in_its_source(quote):
    finding = checked(quote)
    assert all(evidence.quote in CODE for evidence in finding.evidence)
    assert (finding.status == "PASS") == bool(finding.evidence)
