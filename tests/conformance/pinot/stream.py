"""Feeds a realtime table of a real cluster, through FileStream.java."""

import json
from collections.abc import Iterable
from pathlib import Path

from conformance.pinot.controller import Controller, Json

DECODER = "org.apache.pinot.plugin.inputformat.json.JSONMessageDecoder"


class Stream:
    def __init__(self, folder: Path, partitions: int = 1) -> None:
        self.folder = folder
        folder.mkdir(parents=True)
        for partition in range(partitions):
            (folder / str(partition)).touch()

    def add_table(
        self,
        controller: Controller,
        name: str,
        schema: Json,
        segment_rows: int = 1000,
        **config: object,
    ) -> None:
        """The schema needs a time column. Only east can seal a segment, at `segment_rows`."""
        settings = {
            "streamType": "file",
            "stream.file.topic.name": self.folder.name,
            "stream.file.folder": str(self.folder),
            "stream.file.consumer.factory.class.name": "FileStream",
            "stream.file.consumer.prop.auto.offset.reset": "smallest",
            "stream.file.decoder.class.name": DECODER,
            "realtime.segment.flush.threshold.rows": str(segment_rows),
        }
        ingestion = {"streamIngestionConfig": {"streamConfigMaps": [settings]}}
        realtime: Json = {"tableType": "REALTIME", "ingestionConfig": ingestion} | config
        controller.add_table(name, schema, **realtime)

    def append(self, rows: Iterable[Json], partition: int = 0) -> None:
        with (self.folder / str(partition)).open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)
