"""A table with a MAP column, which Pinot reads and our broker cannot."""

import pytest

from conformance.pinot.answers import MULTI_STAGE, await_ids, respond
from conformance.pinot.clusters import Cluster, Role
from conformance.pinot.controller import IDS
from support.programs import Broker

LABELS = {
    "name": "labels",
    "dataType": "MAP",
    "fieldType": "COMPLEX",
    "childFieldSpecs": {
        name: {"name": name, "dataType": "STRING", "fieldType": "DIMENSION"}
        for name in ("key", "value")
    },
}


@pytest.fixture(scope="module")
def labelled(east: Cluster) -> None:
    raw = {"nullHandlingEnabled": True, "noDictionaryColumns": ["labels"]}
    schema = IDS | {"complexFieldSpecs": [LABELS]}
    east.controller.add_table("labelled", schema, tableIndexConfig=raw)
    east.controller.upload("labelled", "first", '{"id": 1, "labels": {"zone": "a"}}')


@pytest.mark.usefixtures("labelled")
def test_a_query_that_needs_a_map_column_is_refused_by_name(pinot: Role, ours: Broker) -> None:
    for url in pinot.url, ours.url:
        await_ids(url, "labelled", [1], prefix="")
    assert respond(pinot.url, "SELECT * FROM labelled", "").columns == ["id", "labels"]
    for prefix in "", MULTI_STAGE:
        assert respond(ours.url, "SELECT id FROM labelled", prefix).rows == [(1,)]
        for selected in "*", "labels":
            response = respond(ours.url, f"SELECT {selected} FROM labelled", prefix)
            assert response.codes == {700}
            assert "Column 'labels'" in response.message
            assert "type MAP" in response.message
