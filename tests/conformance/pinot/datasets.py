"""Tables that span two clusters, and the queries to ask of them."""

import gzip
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from conformance.pinot.controller import Controller, Json, schema_of
from support.programs import ROOT

HERE = Path(__file__).parent
CORPUS = Path(os.environ.get("CUVEE_CORPUS", ROOT.parent / "shared/corpus"))


@dataclass
class Dataset:
    """A logical table. The first member is in the local cluster, and the others are remote."""

    name: str
    schema: Json
    members: dict[str, list[str]]  # The text of each segment.
    row_count: int
    kind: str = "json"
    config: Json = field(default_factory=dict)

    def load(self, local: Controller, remote: Controller) -> None:
        """Pinot's multi-stage engine needs the logical table in the remote cluster too."""
        near, *far = self.members
        for controller, members in (local, [near]), (remote, far):
            for member in members:
                controller.add_table(member, self.schema, **self.config)
                for number, rows in enumerate(self.members[member]):
                    controller.push(member, f"{member}_{number}", rows, self.kind)
        local.add_logical_table(self.name, {near: False} | dict.fromkeys(far, True), self.schema)
        remote.add_logical_table(self.name, dict.fromkeys(far, False), self.schema)


def corpus(name: str) -> Path:
    if not (CORPUS / name).is_dir():
        pytest.skip(f"Set CUVEE_CORPUS to a folder that holds {name}/")
    return CORPUS / name


def spread(name: str, schema: Json, lines: list[str], header: str = "") -> Dataset:
    """One local segment and three remote ones. The lines are JSON, or with a header CSV."""
    parts = ["\n".join(filter(None, [header, *lines[start::4]])) for start in range(4)]
    members = {f"{name}_near": parts[:1], f"{name}_far": parts[1:]}
    return Dataset(name, schema, members, len(lines), "csv" if header else "json")


def orders() -> Dataset:
    folder = corpus("orders")
    names = ("ordersUS", "ordersEU", "ordersAPAC")
    members = {name: [(folder / f"{name}.csv").read_text()] for name in names}
    schema = json.loads((folder / "orders_schema.json").read_text())
    return Dataset("orders", schema, members, 150, "csv")


def flights() -> Dataset:
    folder = corpus("flights")
    lines = gzip.decompress((folder / "rows.jsonl.gz").read_bytes()).decode().splitlines()
    return spread("mytable", json.loads((folder / "schema.json").read_text()), lines)


def types() -> Dataset:
    single = {"id": "INT", "i": "INT", "l": "LONG", "f": "FLOAT", "d": "DOUBLE", "s": "STRING"}
    single |= {"b": "BOOLEAN", "ts": "TIMESTAMP"}
    multiple = {f"m{name}": f"{kind}[]" for name, kind in single.items() if name != "id"}
    schema = schema_of(**single, **multiple, bd="BIG_DECIMAL", j="JSON", bin="BYTES", t="LONG")
    # Pinot takes no JSON number that fits 32 bits for a TIMESTAMP.
    rows = (ROOT / "tests/samples/pair.jsonl").read_text().replace('"ts": 0,', '"ts": "0",')
    return spread("pair", schema, rows.splitlines())


def queries_in(file: Path) -> list[str]:
    return [line for line in file.read_text().splitlines() if line and not line.startswith("--")]


def flight_queries(multi_value: bool) -> list[str]:
    fields = json.loads((corpus("flights") / "schema.json").read_text())["dimensionFieldSpecs"]
    arrays = {spec["name"] for spec in fields if not spec.get("singleValueField", True)}
    return [
        sql
        for sql in queries_in(corpus("flights") / "queries.sql")
        if bool(arrays & set(re.findall(r"\w+", sql))) == multi_value
    ]


SUITES: dict[str, tuple[Callable[[], Dataset], Callable[[], list[str]]]] = {
    "orders": (orders, lambda: queries_in(HERE / "orders.sql")),
    "types": (types, lambda: queries_in(HERE / "types.sql")),
    "flights": (flights, lambda: flight_queries(False)),
    "flights-multi-value": (flights, lambda: flight_queries(True)),
}
