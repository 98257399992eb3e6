"""The queries that call each function of the library."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from conformance.pinot.answers import MULTI_STAGE, NULLS, reference_response
from conformance.pinot.datasets import HERE, Dataset, queries_in
from support.programs import ROOT

SAMPLES = ROOT / "tests/samples/functions"
DIALECTS = {"single-stage": ("", NULLS), "multi-stage": (MULTI_STAGE + NULLS,)}
NO_ROWS = "SELECT {} FROM things WHERE id + 1 = 0"
FORMS = {
    "values": ["SELECT {} FROM things ORDER BY id"],
    "aggregates": ["SELECT {} FROM things WHERE id IN (1,2,4)", "SELECT {} FROM things", NO_ROWS],
    # Only the rows of one segment have an order.
    "lists": [
        *(f"SELECT {{}} FROM things WHERE id IN {ids}" for ids in ("(1,2)", "(3,4)")),
        NO_ROWS,
    ],
    "conditions": ["SELECT id FROM things WHERE {} ORDER BY id"],
    "constants": ["SELECT {}"],
    "queries": ["{}"],
}


class Query(NamedTuple):
    call: str
    sql: str


def things() -> Dataset:
    lines = (SAMPLES / "rows.jsonl").read_text().splitlines()
    first, *others = ("\n".join(lines[start : start + 2]) for start in range(0, len(lines), 2))
    schema, config = (
        json.loads((SAMPLES / name).read_text()) for name in ("schema.json", "table.json")
    )
    members = {"things_near": [first], "things_far": others}
    return Dataset(
        "things",
        schema,
        members,
        len(lines),
        config={"tableIndexConfig": config["tableIndexConfig"]},
    )


def calls_in(file: Path) -> Iterator[tuple[str, str]]:
    """Each with the heading above it."""
    section = ""
    for line in queries_in(file):
        if heading := re.fullmatch(r"\[([\w-]+)\]", line):
            section = heading[1]
        else:
            yield from ((section, call) for call in line.split(" ; "))


def listed_as_different(dialect: str) -> set[str]:
    listed = calls_in(HERE / "functions-different.txt")
    return {call for section, call in listed if section in (dialect, "both")}


def function_queries(dialect: str, reference_url: str) -> Iterator[Query]:
    for section, call in calls_in(HERE / "functions.txt"):
        for settings in DIALECTS[dialect]:
            for form in FORMS[section]:
                sql = settings + form.format(call)
                yield Query(call, sql)
                # An edge value that fails the query must not hide what the others give.
                if section == "values" and reference_response(reference_url, sql).codes:
                    yield Query(call, f"{settings}SELECT {call} FROM things WHERE id = 1")
