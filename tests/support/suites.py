"""Reads the tables in the suites of Pinot's multi-stage engine."""

import re
from typing import Any


def parts_of(rows: list[list[Any]], count: int) -> list[list[list[Any]]]:
    """As the suite divides them, or else in `count` parts."""
    parts: list[list[list[Any]]] = [[]]
    for row in rows:
        if len(row) == 1 and re.fullmatch("-{3,}", str(row[0])):
            parts.append([])
        else:
            parts[-1].append(row)
    return parts if len(parts) > 1 else [rows[first::count] for first in range(count)]


def schema_for(table: dict[str, Any], case: dict[str, Any]) -> dict[str, Any]:
    key = "enableColumnBasedNullHandling"
    fields = [
        {
            "name": field["name"],
            "dataType": field["type"],
            "singleValueField": field.get("isSingleValue", True),
            "notNull": field.get("notNull", False),
        }
        for field in table["schema"]
    ]
    return {"dimensionFieldSpecs": fields, key: case.get("extraProps", {}).get(key, False)}
