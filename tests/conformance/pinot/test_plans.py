"""An answer is the same whether real servers or the broker compute it."""

import json
from collections.abc import Callable, Iterator

import pytest

from conformance.pinot.answers import MULTI_STAGE, NULLS, await_ids, respond
from conformance.pinot.clusters import Cluster, Role
from conformance.pinot.controller import Controller, schema_of
from conformance.pinot.datasets import HERE
from conformance.pinot.functions import FORMS, calls_in, things
from support.programs import Broker, eventually

TABLE = "planned_things"
# No filter or aggregate passes a LIMIT, so the broker computes all that stands above this.
IN_BROKER = f"(SELECT * FROM {TABLE} ORDER BY id LIMIT 99) AS {TABLE}"
LEFT_OUT = (
    # Estimates, and a sum that overflows in one order of its rows.
    *("segmentPartitioned", "percentileEst", "percentileTDigest", "sumMV(md)"),
    # Pinot's SQL gives these another meaning over a subquery.
    *("sum(id / 4)", "avg(id / 4)"),
    # A real server splits a character here, as the list of differences says.
    "regexpReplace(s,'x*','-')",
)


def load_things(controller: Controller) -> None:
    data = things()
    controller.add_table(TABLE, data.schema, **data.config)
    for number, rows in enumerate(rows for member in data.members.values() for rows in member):
        controller.upload(TABLE, f"part_{number}", rows)


def queries() -> Iterator[str]:
    """Each call as a value, and then where a server would be given it: as a key and in a filter."""
    for section, call in calls_in(HERE / "functions.txt"):
        if section not in ("values", "aggregates", "conditions") or call.startswith(LEFT_OUT):
            continue
        yield from (form.format(call) for form in FORMS[section])
        if section == "values":
            yield f"SELECT id, {call} FROM things GROUP BY 1, 2 ORDER BY 1"
            yield f"SELECT id FROM things WHERE ({call}) IS NULL ORDER BY id"
        if section == "aggregates":
            yield f"SELECT id, {call} FROM things GROUP BY id ORDER BY id"


def differences(url: str, settings: str) -> Iterator[str | None]:
    """None for each query whose two plans agree. One that fails is flagged, and is left out."""
    for sql in queries():
        direct, indirect = (
            respond(url, sql.replace("FROM things", f"FROM {source}"), MULTI_STAGE + settings)
            for source in (TABLE, IN_BROKER)
        )
        if not direct.codes and not indirect.codes:
            yield (
                None if direct == indirect else f"{sql}\n  servers: {direct}\n  broker: {indirect}"
            )


@pytest.fixture(scope="module")
def loaded(east: Cluster, ours: Broker) -> None:
    load_things(east.controller)
    count = f"SELECT COUNT(*) FROM {TABLE}"
    eventually(lambda: respond(ours.url, count, "").rows, [(things().row_count,)])


@pytest.mark.usefixtures("loaded")
@pytest.mark.parametrize("settings", ["", NULLS], ids=["defaults", "nulls"])
def test_no_function_depends_on_the_plan(
    settings: str, ours: Broker, note: Callable[[str], None]
) -> None:
    found = list(differences(ours.url, settings))
    note(f"{found.count(None)} of {len(found)} queries agree in both plans")
    assert len(found) > 1000
    assert not any(found), "\n".join(filter(None, found))


def test_stored_sketches_keep_their_size(east: Cluster, pinot: Role, ours: Broker) -> None:
    east.controller.add_table("sketch_source")
    east.controller.upload("sketch_source", "all", json.dumps([{"id": n} for n in range(300)]))
    count = "SELECT COUNT(*) FROM sketch_source"
    eventually(lambda: respond(pinot.url, count, "").rows, [(300,)])
    east.controller.add_table("sketched", schema_of(id="INT", users="BYTES"))
    for number, part in enumerate(["id < 200", "id >= 100"]):
        sql = f"SELECT distinctCountRawHLL(id, 12) FROM sketch_source WHERE {part}"
        row = {"id": number, "users": respond(pinot.url, sql, "").rows[0][0]}
        east.controller.upload("sketched", f"part_{number}", json.dumps(row))
    for url in pinot.url, ours.url:
        await_ids(url, "sketched", [0, 1], prefix="")
    for sql in (
        "SELECT distinctCountHLL(users), distinctCountRawHLL(users) FROM sketched",
        "SELECT distinctCountHLL(users, 6) FROM sketched WHERE id + 1 = 2",
        "SELECT distinctCountHLL(users) FROM sketched WHERE id + 1 = 0",
        "SELECT id, distinctCountHLL(users) FROM sketched GROUP BY id ORDER BY id",
    ):
        for dialect in "", MULTI_STAGE:
            wanted = respond(pinot.url, sql, dialect)
            assert wanted.rows, wanted
            assert respond(ours.url, sql, dialect) == wanted, dialect + sql
