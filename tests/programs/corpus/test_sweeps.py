"""`cuvee explore` raises no false alarm over the tables of Pinot's own test data."""

import json
from pathlib import Path
from typing import Any

import pytest

from support.programs import CORPUS, run
from support.suites import parts_of, schema_for

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no {CORPUS}")

Tables = dict[str, list[dict[str, Any]]]


def suite_tables(file: Path) -> Tables:
    """Pinot cuts the fraction off an INT, where a scenario's rows would be refused."""
    tables: Tables = {}
    config = {"tableType": "OFFLINE", "tableIndexConfig": {"nullHandlingEnabled": True}}
    for case in json.loads(file.read_text()).values():
        for table in case.get("tables", {}).values():
            is_whole = [field["type"] in ("INT", "LONG") for field in table["schema"]]
            rows = [
                [
                    int(cell) if whole and isinstance(cell, float) else cell
                    for cell, whole in zip(row, is_whole, strict=False)
                ]
                for row in table["inputs"]
            ]
            tables[f"t{len(tables)}"] = [
                {"schema": schema_for(table, case), "table_config": config, "rows": part}
                for part in parts_of(rows, 2)
            ]
    return tables


def from_files(schema: Path, rows: Path) -> dict[str, Any]:
    return {"schema": str(schema), "file": str(rows), "segments": 3}


def corpus_tables() -> dict[str, Tables]:
    """Each data set's tables, and the parts of each."""
    sets = {file.stem: suite_tables(file) for file in sorted(CORPUS.glob("multistage/*.json"))}
    orders = sorted(CORPUS.glob("orders/*.csv"))
    sets["orders"] = {
        "orders": [from_files(file.with_name(f"{file.stem}_schema.json"), file) for file in orders]
    }
    flights = CORPUS / "flights"
    sets["flights"] = {"flights": [from_files(flights / "schema.json", flights / "rows.jsonl.gz")]}
    for file in sorted(CORPUS.glob("ssb/*.csv.gz")):
        name = file.name.removesuffix(".csv.gz")
        sets[f"ssb_{name}"] = {name: [from_files(file.with_name(f"{name}_schema.json"), file)]}
    return {name: tables for name, tables in sets.items() if tables}


def federation_of(tables: Tables) -> dict[str, Any]:
    """The parts of a table take turns between two clusters."""
    clusters: dict[str, Any] = {name: {"servers": 2, "tables": {}} for name in ("east", "west")}
    members: dict[str, list[str]] = {name: [] for name in tables}
    for name, parts in tables.items():
        for index, part in enumerate(parts):
            members[name].append(f"{name}_part{index}")
            clusters["west" if index % 2 else "east"]["tables"][members[name][-1]] = part
    return {"clusters": clusters, "logical_tables": members}


DATA_SETS = corpus_tables() if CORPUS.is_dir() else {}


@pytest.mark.parametrize("name", DATA_SETS)
def test_a_sweep_is_clean(name: str, tmp_path: Path) -> None:
    file = tmp_path / f"{name}.yaml"
    file.write_text(json.dumps(federation_of(DATA_SETS[name]), indent=1, ensure_ascii=False))
    done = run("cuvee", "explore", file, "--runs=5", "--jobs=1", "--out", tmp_path / "out")
    assert done.returncode == 0, done.stdout + done.stderr
