"""Loads data through a controller, real or fake."""

import json
from dataclasses import dataclass
from typing import Any

from support.programs import eventually, http

Json = dict[str, Any]


def schema_of(**columns: str) -> Json:
    fields = [
        {"name": name, "dataType": kind.rstrip("[]"), "singleValueField": "[" not in kind}
        for name, kind in columns.items()
    ]
    return {"dimensionFieldSpecs": fields}


IDS = schema_of(id="INT")


@dataclass
class Controller:
    url: str

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = http.request(method, self.url + path, **request)
        assert response.status_code == 200, f"{method} {path}: {response.text}"
        return response.json()

    def add_table(self, name: str, schema: Json = IDS, replicas: int = 1, **config: Any) -> None:
        least = {
            "tableName": name,
            "tableType": "OFFLINE",
            "segmentsConfig": {"replication": str(replicas)},
            "tenants": {},
            "tableIndexConfig": {"nullHandlingEnabled": True},
            "metadata": {},
        }
        self.call("POST", "/schemas", json=schema | {"schemaName": name})
        self.call("POST", "/tables", json=least | config)

    def add_logical_table(self, name: str, members: dict[str, bool], schema: Json = IDS) -> None:
        """`members` gives each one's multiCluster flag. The first is the reference table."""
        self.call("POST", "/schemas", json=schema | {"schemaName": name})
        config = {
            "tableName": name,
            "brokerTenant": "DefaultTenant",
            "physicalTableConfigMap": {
                f"{member}_OFFLINE": {"multiCluster": flag} for member, flag in members.items()
            },
            "refOfflineTableName": f"{next(iter(members))}_OFFLINE",
        }
        self.call("POST", "/logicalTables", json=config)

    def upload(self, table: str, segment: str, rows: str, kind: str = "json") -> None:
        """Returns once the segment is online."""
        self.push(table, segment, rows, kind)
        eventually(lambda: self.is_settled(table), True, 60)

    def push(self, table: str, segment: str, rows: str, kind: str = "json") -> None:
        settings = {
            "inputFormat": kind,
            "segmentNameGenerator.type": "fixed",
            "segmentNameGenerator.configs.segment.name": segment,
        }
        query = {"tableNameWithType": f"{table}_OFFLINE", "batchConfigMapStr": json.dumps(settings)}
        self.call("POST", "/ingestFromFile", params=query, files={"file": (f"rows.{kind}", rows)})

    def upload_ids(self, table: str, *ids: int) -> None:
        """A segment for each."""
        for number in ids:
            self.upload(table, f"ids_{number}", json.dumps({"id": number}))

    def is_settled(self, table: str) -> bool:
        view = http.get(f"{self.url}/tables/{table}/externalview").json()
        return bool(view == self.call("GET", f"/tables/{table}/idealstate"))
