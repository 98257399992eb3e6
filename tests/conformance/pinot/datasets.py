"""Tables that span two clusters, and the queries to ask of them."""

import gzip
import json
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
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

    def load_local(self, controller: Controller) -> None:
        local, *remote = self.members
        self._load(controller, local)
        flags = {local: False} | dict.fromkeys(remote, True)
        controller.add_logical_table(self.name, flags, self.schema)

    def load_remote(self, controller: Controller) -> None:
        for member in list(self.members)[1:]:
            self._load(controller, member)

    def _load(self, controller: Controller, member: str) -> None:
        controller.add_table(member, self.schema)
        for number, rows in enumerate(self.members[member]):
            controller.upload(member, f"{member}_{number}", rows, self.kind)


def corpus(name: str) -> Path:
    if not (CORPUS / name).is_dir():
        pytest.skip(f"Set CUVEE_CORPUS to a folder that holds {name}/")
    return CORPUS / name


def spread(name: str, schema: Json, lines: list[str]) -> Dataset:
    """One local segment and three remote ones."""
    parts = ["\n".join(lines[start::4]) for start in range(4)]
    return Dataset(name, schema, {f"{name}_near": parts[:1], f"{name}_far": parts[1:]}, len(lines))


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
    arrays = {field["name"] for field in fields if not field.get("singleValueField", True)}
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
