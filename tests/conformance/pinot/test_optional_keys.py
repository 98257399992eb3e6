"""Which keys of a schema, a table config and a logical table a controller can do without.

Each key of a full config is left out in turn, and then set to null. A fake controller must take
what a real one takes, and refuse the rest.
"""

import copy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

from conformance.pinot.clusters import Cluster, Role, fakes
from conformance.pinot.controller import Controller, Json
from support.programs import eventually, http

NAME = "optional_keys"
SCHEMA: Json = {
    "schemaName": NAME,
    "enableColumnBasedNullHandling": False,
    "dimensionFieldSpecs": [
        {
            "name": "s",
            "dataType": "STRING",
            "fieldType": "DIMENSION",
            "singleValueField": True,
            "notNull": False,
            "maxLength": 20,
            "defaultNullValue": "none",
        },
    ],
    "metricFieldSpecs": [{"name": "m", "dataType": "LONG"}],
    "dateTimeFieldSpecs": [
        {"name": "t", "dataType": "LONG", "format": "1:DAYS:EPOCH", "granularity": "1:DAYS"},
        {"name": "u", "dataType": "TIMESTAMP", "format": "TIMESTAMP", "granularity": "1:DAYS"},
    ],
    "primaryKeyColumns": ["s"],
}
TABLE: Json = {
    "tableName": NAME,
    "tableType": "OFFLINE",
    "segmentsConfig": {
        "replication": "1",
        "timeColumnName": "t",
        "retentionTimeUnit": "DAYS",
        "retentionTimeValue": "9",
        "completionConfig": {"completionMode": "DOWNLOAD"},
    },
    "tenants": {"broker": "DefaultTenant", "server": "DefaultTenant"},
    "tableIndexConfig": {
        "loadMode": "MMAP",
        "multiColumnTextIndexConfig": {"columns": ["s"]},
        "nullHandlingEnabled": False,
        "segmentPartitionConfig": {
            "columnPartitionMap": {"s": {"functionName": "Murmur", "numPartitions": 2}}
        },
        "starTreeIndexConfigs": [
            {"dimensionsSplitOrder": ["s"], "functionColumnPairs": ["COUNT__*"]},
            {
                "dimensionsSplitOrder": ["t"],
                "aggregationConfigs": [{"columnName": "m", "aggregationFunction": "SUM"}],
            },
        ],
    },
    "metadata": {"customConfigs": {}},
    "tunerConfigs": [{"name": "noopConfigTuner"}],
    "isDimTable": False,
    "quota": {"storage": "1G", "maxQueriesPerSecond": "5"},
    "query": {"timeoutMs": 5000},
    "routing": {"instanceSelectorType": "balanced", "segmentPrunerTypes": ["time"]},
    "task": {"taskTypeConfigsMap": {}},
    "fieldConfigList": [{"name": "s", "encodingType": "DICTIONARY", "indexTypes": []}],
    "ingestionConfig": {
        "batchIngestionConfig": {
            "segmentIngestionType": "APPEND",
            "segmentIngestionFrequency": "DAILY",
        },
        "filterConfig": {"filterFunction": "m > 9"},
        "transformConfigs": [{"columnName": "s", "transformFunction": "lower(source)"}],
    },
    "tierConfigs": [
        {
            "name": "cold",
            "segmentSelectorType": "time",
            "segmentAge": "9d",
            "storageType": "pinot_server",
            "serverTag": "DefaultTenant_OFFLINE",
        }
    ],
    "instanceAssignmentConfigMap": {
        "OFFLINE": {
            "tagPoolConfig": {"tag": "DefaultTenant_OFFLINE"},
            "constraintConfig": {"constraints": []},
            "replicaGroupPartitionConfig": {},
        }
    },
}
LEAST_TABLE: Json = {
    "tableName": NAME,
    "tableType": "OFFLINE",
    "segmentsConfig": {"replication": "1"},
    "tenants": {},
    "tableIndexConfig": {},
}
GROUPS = {"replication": 1, "replicaGroupStrategyConfig": {"numInstancesPerPartition": 1}}
MEMBER = f"{NAME}_member"
LOGICAL: Json = {
    "tableName": NAME,
    "brokerTenant": "DefaultTenant",
    "physicalTableConfigMap": {f"{MEMBER}_OFFLINE": {"multiCluster": False}},
    "refOfflineTableName": f"{MEMBER}_OFFLINE",
    "query": {"timeoutMs": 5000},
    "quota": {"maxQueriesPerSecond": "5"},
}
HYBRID_LOGICAL: Json = {
    "tableName": NAME,
    "physicalTableConfigMap": {
        f"{MEMBER}_OFFLINE": {},
        f"{MEMBER}_REALTIME": {"multiCluster": True},
    },
    "refOfflineTableName": f"{MEMBER}_OFFLINE",
    "refRealtimeTableName": f"{MEMBER}_REALTIME",
    "timeBoundaryConfig": {
        "boundaryStrategy": "min",
        "parameters": {"includedTables": [f"{MEMBER}_OFFLINE"]},
    },
}

# As docs/differences.md lists: Pinot takes it, though it names no table for the boundary.
REFUSED_HERE = "null timeBoundaryConfig.parameters.includedTables"

KeyPath = tuple[str | int, ...]


def keys_of(value: Any, path: KeyPath = ()) -> Iterator[KeyPath]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield (*path, key)
            yield from keys_of(item, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from keys_of(item, (*path, index))


def variants(config: Json) -> Iterator[tuple[str, Json]]:
    yield "whole", config
    for path in keys_of(config):
        for change in ("without", "null"):
            variant = copy.deepcopy(config)
            parent: Any = variant
            for key in path[:-1]:
                parent = parent[key]
            parent[path[-1]] = None
            if change == "without":
                del parent[path[-1]]
            yield f"{change} {'.'.join(map(str, path))}", variant


def try_adding(controller: Controller, route: str, config: Json) -> tuple[bool, str]:
    response = http.post(controller.url + route, json=config)
    if response.is_success:
        controller.call("DELETE", f"{route}/{NAME}")
        if route == "/tables":
            # A real controller takes no new table while the view of its namesake lingers.
            eventually(lambda: has_view(controller), False, 60)
    return response.is_success, f"{response.status_code} {response.text[-200:]}"


def has_view(controller: Controller) -> bool:
    cluster = controller.call("GET", "/cluster/info")["clusterName"]
    views = http.get(f"{controller.url}/zk/ls?path=/{cluster}/EXTERNALVIEW")
    return f"{NAME}_OFFLINE" in views.text


def differences(real: Controller, fake: Controller) -> tuple[int, list[str]]:
    """How many configs were tried, and those that only one of the two controllers took."""
    tried = 0
    found: list[str] = []

    def compare(route: str, config: Json) -> None:
        nonlocal tried
        for change, variant in variants(config):
            tried += 1
            (wanted, pinots), (taken, ours) = (try_adding(c, route, variant) for c in (real, fake))
            assert wanted or change != "whole", pinots
            if (wanted, taken) != ((True, False) if change == REFUSED_HERE else (wanted, wanted)):
                found.append(f"{route} {change}\n  Pinot: {pinots}\n  found: {ours}")

    compare("/schemas", SCHEMA)
    for controller in (real, fake):
        controller.call("POST", "/schemas", json=SCHEMA)
    compare("/tables", LEAST_TABLE)
    compare("/tables", LEAST_TABLE | {"tableType": "offline", "segmentsConfig": GROUPS})
    compare("/tables", TABLE)
    for controller in (real, fake):
        controller.call("POST", "/schemas", json=SCHEMA | {"schemaName": MEMBER})
        controller.call("POST", "/tables", json=LEAST_TABLE | {"tableName": MEMBER})
    compare("/logicalTables", LOGICAL)
    compare("/logicalTables", HYBRID_LOGICAL)
    return tried, found


def test_the_fake_controller_needs_the_keys_that_pinots_needs(
    west: Cluster, west_broker: Role, tmp_path: Path, note: Callable[[str], None]
) -> None:
    with fakes(tmp_path, clusters={"west": {}}) as federation:
        tried, found = differences(west.controller, Controller(federation["CONTROLLER_URL"]))
    note(f"{tried - len(found)} of {tried} configs agree")
    if found:
        pytest.fail("\n".join(found), pytrace=False)
