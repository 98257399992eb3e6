"""Each function of the library, with edge values, against Pinot's broker over real servers."""

import json
import os
from collections.abc import Callable

import pytest

from conformance.pinot.answers import difference, expect_agreement, reference_response
from conformance.pinot.federations import OURS, SUBJECTS, Federations
from conformance.pinot.functions import (
    DIALECTS,
    SAMPLES,
    function_queries,
    listed_as_different,
    things,
)

RECORD = SAMPLES / "answers.yaml"
# Pinot's multi-stage engine cannot ask a fake server.
PAIRS = [(dialect, subject) for dialect in DIALECTS for subject in OURS]
PAIRS.append(("single-stage", "pinots-over-fakes"))


@pytest.mark.parametrize(("dialect", "subject"), PAIRS)
def test_functions_give_pinots_answers(
    dialect: str, subject: str, federations: Federations, note: Callable[[str], None]
) -> None:
    url = SUBJECTS[subject](federations)
    federations.load([things()], url)
    listed = listed_as_different(dialect)
    queries = function_queries(dialect, federations.pinot)
    found = [(call, difference(sql, federations.pinot, url)) for call, sql in queries]
    differing = {call for call, text in found if text}
    note(f"{len(listed & differing)} calls differ as listed")
    expect_agreement([text for call, text in found if call not in listed], note)
    if subject == "ours-over-fakes":
        assert listed - differing == set()


def test_the_recorded_answers_are_those_of_all_these_queries(federations: Federations) -> None:
    """A test without Pinot replays them, and checks that they leave no function out."""
    federations.load([things()], federations.ours_over_fakes)
    steps = []
    for dialect in DIALECTS:
        listed = listed_as_different(dialect)
        for call, sql in function_queries(dialect, federations.pinot):
            if call not in listed or not difference(
                sql, federations.pinot, federations.ours_over_fakes
            ):
                steps.append(
                    {"query": sql} | reference_response(federations.pinot, sql).as_expectation()
                )
    head, _, recorded = RECORD.read_text().partition("steps:\n")
    if os.environ.get("CUVEE_UPDATE"):
        recorded = "".join(f"  - {json.dumps(step, ensure_ascii=False)}\n" for step in steps)
        RECORD.write_text(f"{head}steps:\n{recorded}")
    asked = {json.loads(line.removeprefix("  - "))["query"] for line in recorded.splitlines()}
    assert {step["query"] for step in steps} == asked, "To record them, run with CUVEE_UPDATE=1"
