"""One script of REST calls, sent to a real controller and to a fake one.

The script is the calls in tests/samples/controller. What was recorded of their replies is not used.
"""

import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

from conformance.pinot.clusters import Cluster, Jvm, fakes
from conformance.pinot.controller import Controller, Json, schema_of
from support.programs import ROOT, http

GROUPS = (
    "cluster schemas tables segments rebalance logical-tables brokers sql databases applications"
)
SCHEMA = schema_of(id="INT", s="STRING")
SCHEMAS_NEEDED = {"tables:6": "b", "logical-tables:2": "l", "logical-tables:31": "m"}

# By group and line, Pinot's status and ours where docs/differences.md lists them: a logical table
# without a schema.
OTHER_STATUS = {"logical-tables:1": (400, 200)}


class Side:
    def __init__(self, controller: Controller) -> None:
        self.controller = controller
        instances = sorted(controller.call("GET", "/instances")["instances"])
        self.names = {
            "Broker_localhost_8099": instances[0],
            "Server_localhost_8098": instances[-1],
        }

    def prepare(self, place: str) -> None:
        if place in SCHEMAS_NEEDED:
            self.controller.call(
                "POST", "/schemas", json=SCHEMA | {"schemaName": SCHEMAS_NEEDED[place]}
            )
        if place == "logical-tables:2":
            http.delete(f"{self.controller.url}/logicalTables/l")
        if place == "rebalance:1":
            self.controller.add_table("r", SCHEMA)
            self.controller.upload_ids("r", 1)

    def send(self, call: Json) -> tuple[int, Any]:
        path = call["path"]
        for recorded, own in self.names.items():
            path = path.replace(recorded, own)
        body = call.get("request")
        response = http.request(
            call["method"],
            self.controller.url + path,
            content=body if body is None or isinstance(body, str) else json.dumps(body),
            files={"file": ("rows.csv", call["file"])} if "file" in call else None,
            headers=({"Database": call["database"]} if "database" in call else {})
            | ({} if body is None else {"Content-Type": "application/json"}),
        )
        try:
            reply = response.json()
        except ValueError:
            return response.status_code, "text" if response.text else None
        if isinstance(reply, dict) and "segmentLineageEntryId" in reply:
            recorded = json.loads(call["body"])["segmentLineageEntryId"]
            self.names[recorded] = reply["segmentLineageEntryId"]
        return response.status_code, reply


def shape(value: Any, path: str = "") -> set[str]:
    """The path and kind of every value in it. Names that a controller makes up count as one."""
    paths = {f"{path}:{type(value).__name__}"}
    if isinstance(value, dict):
        for key, item in value.items():
            made_up = re.fullmatch(r"(Server|Broker|Controller)_.*|[-0-9a-f]{36}|a_\d{9,}.*", key)
            paths |= shape(item, f"{path}/{'*' if made_up else key}")
    elif isinstance(value, list):
        paths = paths.union(*(shape(item, f"{path}[]") for item in value))
    return paths


def compare(place: str, call: Json, real: Side, fake: Side) -> str:
    """Gives "same", "listed", or what differs."""
    # A view follows a change at each controller's own pace, so a read gets a few tries.
    for _ in range(10 if call["method"] == "GET" else 1):
        (wanted, pinots), (status, ours) = real.send(call), fake.send(call)
        paths = sorted(shape(ours) ^ shape(pinots))
        if (wanted, status) == OTHER_STATUS.get(place):
            return "listed"
        if status == wanted and not paths:
            return "same"
        time.sleep(0.2)
    return (
        f"{place} {call['method']} {call['path'][:80]}: {paths}\n"
        f"  Pinot: {wanted} {str(pinots)[:300]}\n  found: {status} {str(ours)[:300]}"
    )


@pytest.mark.usefixtures("east")
def test_the_fake_controller_gives_pinots_statuses_and_shapes(
    jvm: Jvm, tmp_path: Path, note: Callable[[str], None]
) -> None:
    cluster = Cluster(jvm, "fresh", servers=2)
    jvm.start(cluster.broker())
    verdicts: Counter[str] = Counter()
    with fakes(tmp_path, clusters={"fresh": {"servers": 2}}) as federation:
        sides = Side(cluster.controller), Side(Controller(federation["CONTROLLER_URL"]))
        for group in GROUPS.split():
            lines = (ROOT / f"tests/samples/controller/{group}.jsonl").read_text().splitlines()
            for number, line in enumerate(lines, 1):
                place = f"{group}:{number}"
                for side in sides:
                    side.prepare(place)
                verdicts[compare(place, json.loads(line), *sides)] += 1
    total, same, listed = verdicts.total(), verdicts.pop("same", 0), verdicts.pop("listed", 0)
    note(f"{same} of {total} calls agree; {listed} differ as listed")
    if verdicts:
        pytest.fail("\n".join(verdicts), pytrace=False)
