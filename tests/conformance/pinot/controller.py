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


def with_time(schema: Json, kind: str = "LONG", form: str = "1:MILLISECONDS:EPOCH") -> Json:
    """Adds the column TIME, which add_table makes the table's time column."""
    time = {"name": TIME, "dataType": kind, "format": form, "granularity": "1:DAYS"}
    return schema | {"dateTimeFieldSpecs": [time]}


IDS = schema_of(id="INT")
TIME = "at_time"


@dataclass
class Controller:
    url: str

    def call(self, method: str, path: str, **request: Any) -> Any:
        response = http.request(method, self.url + path, **request)
        assert response.status_code == 200, f"{method} {path}: {response.text}"
        return response.json()

    def add_table(self, name: str, schema: Json = IDS, replicas: int = 1, **config: Any) -> None:
        segments = {"replication": str(replicas)}
        if any(field["name"] == TIME for field in schema.get("dateTimeFieldSpecs", [])):
            segments["timeColumnName"] = TIME
        least = {
            "tableName": name,
            "tableType": "OFFLINE",
            "segmentsConfig": segments,
            "tenants": {},
            "tableIndexConfig": {"nullHandlingEnabled": True},
            "metadata": {},
        }
        self.call("POST", "/schemas", json=schema | {"schemaName": name})
        self.call("POST", "/tables", json=least | config)

    def add_logical_table(
        self, name: str, members: dict[str, bool], schema: Json = IDS, **more: Any
    ) -> None:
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
        self.call("POST", "/logicalTables", json=config | more)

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

    def lose_segments(self, table: str) -> None:
        """Shows them in ERROR, which gets no grace, until a real controller writes the view."""
        cluster = self.call("GET", "/cluster/info")["clusterName"]
        path = f"?path=/{cluster}/EXTERNALVIEW/{table}_OFFLINE"
        view = self.call("GET", f"/zk/get{path}")
        for replicas in view["mapFields"].values():
            replicas.update(dict.fromkeys(replicas, "ERROR"))
        self.call("PUT", f"/zk/put{path}", json=view)

    def is_settled(self, table: str) -> bool:
        view = http.get(f"{self.url}/tables/{table}/externalview").json()
        return bool(view == self.call("GET", f"/tables/{table}/idealstate"))
