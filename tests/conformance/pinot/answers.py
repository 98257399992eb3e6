"""Compares a broker's responses with those of Pinot's broker over real servers."""

import json
import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import pytest

from support.programs import FEDERATED, eventually, http

NULLS = "SET enableNullHandling=true; "
MULTI_STAGE = "SET useMultistageEngine=true; "
FAILED_ON_SERVERS = {200, 450, 700}
CLAUSES = re.compile(r"(.*?) FROM (.*?)(?: ORDER BY (.*?))?(?: LIMIT \d+)?", re.IGNORECASE)


def canonical(cell: Any, kind: str) -> Any:
    """Sums depend on their order in their last digits, and Java 17 may print a FLOAT too long."""
    if isinstance(cell, list):
        return tuple(canonical(element, kind) for element in cell)
    if not isinstance(cell, float):
        return cell
    return float(f"{array('f', [cell])[0] if kind.startswith('FLOAT') else cell:.12g}")


@dataclass
class Response:
    status: int
    codes: set[int] = field(default_factory=set)
    columns: list[str] | None = None
    types: list[str] | None = None
    rows: list[tuple[Any, ...]] = field(default_factory=list)
    message: str = field(default="", compare=False)
    rows_as_given: list[Any] = field(default_factory=list, compare=False)

    def __str__(self) -> str:
        return f"{self.head()} {str(self.rows)[:300]} {self.message}"

    def head(self) -> tuple[Any, ...]:
        return self.status, self.codes, self.columns, self.types, len(self.rows)

    def as_expectation(self) -> dict[str, Any]:
        """In the words of a scenario's step."""
        if self.codes:
            return {"errors": sorted(self.codes)}
        return {"columns": self.columns, "types": self.types, "rows": self.rows_as_given}


def respond(broker_url: str, sql: str, prefix: str = FEDERATED, **headers: str) -> Response:
    reply = http.post(f"{broker_url}/query/sql", json={"sql": prefix + sql}, headers=headers)
    if reply.status_code != 200:
        return Response(reply.status_code, message=reply.text)
    body = reply.json()
    table = body.get("resultTable", {"dataSchema": {}, "rows": []})
    types = table["dataSchema"].get("columnDataTypes")
    return Response(
        200,
        {exception["errorCode"] for exception in body["exceptions"]},
        table["dataSchema"].get("columnNames"),
        types,
        [tuple(map(canonical, row, types)) for row in table["rows"]],
        json.dumps(body["exceptions"])[:300],
        table["rows"],
    )


reference_response = cache(respond)


def is_allowed(rows: list[tuple[Any, ...]], sql: str, reference_url: str) -> bool:
    """Whether these can be the first rows of the unlimited answer, in an order that it allows."""
    clauses = CLAUSES.fullmatch(sql)
    if not rows or not clauses:
        return False
    select, source, order = clauses.groups()
    if order:
        select += ", " + re.sub(r"(?i) (ASC|DESC|NULLS FIRST|NULLS LAST)\b", "", order)
        source += f" ORDER BY {order}"
    unlimited = reference_response(reference_url, f"{select} FROM {source} LIMIT 1000000").rows
    width = len(rows[0])
    ties: defaultdict[Any, Counter[Any]] = defaultdict(Counter)
    for row in unlimited:
        ties[row[width:]][row[:width]] += 1
    for row, in_its_place in zip(rows, unlimited, strict=False):
        left = ties[in_its_place[width:]]
        if not left[row]:
            return False
        left[row] -= 1
    return len(rows) <= len(unlimited)


def with_all_groups(sql: str) -> str:
    """Without an order each server keeps any groups, so the totals of Pinot's broker are chance."""
    if "GROUP BY" not in sql or "ORDER BY" in sql:
        return sql
    return re.sub(r" LIMIT \d+$", "", sql) + " LIMIT 1000000"


def contrast(case: str, wanted: Response, found: Response) -> str | None:
    return None if wanted == found else f"{case}\n  Pinot: {wanted}\n  found: {found}"


def difference(sql: str, reference_url: str, broker_url: str) -> str | None:
    wanted, found = reference_response(reference_url, sql), respond(broker_url, sql)
    # What comes beside a server's failure depends on which segments were read first.
    if wanted.codes & FAILED_ON_SERVERS and wanted.codes == found.codes:
        return None
    if wanted.head() == found.head() and (
        wanted.rows == found.rows or is_allowed(found.rows, sql, reference_url)
    ):
        return None
    return contrast(sql, wanted, found)


def expect_agreement(differences: list[str | None], note: Callable[[str], None]) -> None:
    """Takes what difference() or contrast() gave for each query."""
    note(f"{differences.count(None)} of {len(differences)} queries agree")
    if any(differences):
        pytest.fail("\n".join(filter(None, differences)), pytrace=False)


def await_ids(
    broker_url: str, table: str, ids: list[int], *codes: int, prefix: str = FEDERATED
) -> None:
    """Until the table, which has the schema IDS, gives these rows and exceptions."""

    def look() -> tuple[list[int], set[int]]:
        response = respond(broker_url, f"SELECT id FROM {table} ORDER BY id LIMIT 99", prefix)
        return [row[0] for row in response.rows], response.codes

    eventually(look, (ids, set(codes)), 60)
