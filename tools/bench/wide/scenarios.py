"""Scenarios that each grow in one direction. Their steps state the right answers."""

from typing import Any

Scenario = dict[str, Any]
COUNT = "SELECT COUNT(*) FROM t"
NARROW = f"{COUNT} WHERE n BETWEEN 7 AND 9"
PARTITIONS = 1000
HOLD_QUERIES = "slow east/servers 50m"


def table(rows: int, **keys: object) -> dict[str, object]:
    return {"columns": {"n": "LONG"}, "rows": [[n] for n in range(1, rows + 1)], **keys}


def one_cluster(tables: dict[str, object], steps: list[Any], **config: object) -> Scenario:
    return {
        "clusters": {"east": {"servers": 3, "tables": tables}},
        "config": config,
        "steps": steps,
    }


def clusters(size: int) -> Scenario:
    """Many clusters, which one broker reads."""
    names = [f"c{number}" for number in range(size)]
    members = {
        name: {"servers": 3, "brokers": int(name == "c0"), "tables": {name: table(30, segments=3)}}
        for name in names
    }
    query = {"query": f"SET enableMultiClusterRouting=true; {COUNT}", "rows": [[30 * size]]}
    return {"clusters": members, "logical_tables": {"t": names}, "steps": [query] * 100}


def tables(size: int) -> Scenario:
    """Many tables, of which each is read and every tenth is changed."""
    steps: list[object] = [
        {"load": f"east/t{number}", "rows": [[3]]} for number in range(0, size, 10)
    ]
    steps += [{"query": f"{COUNT}{n}", "rows": [[2 if n % 10 else 3]]} for n in range(size)]
    return one_cluster({f"t{number}": table(2) for number in range(size)}, steps)


def segments(size: int) -> Scenario:
    steps = [
        {"query": COUNT, "rows": [[size]]},
        {"query": NARROW, "rows": [[3]]},
    ]
    return one_cluster({"t": table(size, segments=size, time_column="n")}, steps)


def partitioned_segments(size: int) -> Scenario:
    """Table `t` has a segment for each row, and a small table lies beside it."""
    by_k = {"k": {"functionName": "Modulo", "numPartitions": PARTITIONS}}
    large = {
        "columns": {"n": "LONG", "k": "INT"},
        "rows": [[n, n % PARTITIONS] for n in range(1, size + 1)],
        "segments": size,
        "time_column": "n",
        "table_config": {
            "segmentsConfig": {"timeColumnName": "n"},
            "routing": {"segmentPrunerTypes": ["time", "partition"]},
            "tableIndexConfig": {"segmentPartitionConfig": {"columnPartitionMap": by_k}},
        },
    }
    return one_cluster({"t": large, "small": table(3, time_column="n")}, [])


def in_list_sql(size: int) -> str:
    return f"{COUNT} WHERE n IN ({', '.join(str(2 * n) for n in range(1, size + 1))})"


def in_list(size: int) -> Scenario:
    steps = [
        {"query": in_list_sql(size), "options": {"useMultistageEngine": engine}, "rows": [[500]]}
        for engine in (False, True)
    ]
    return one_cluster({"t": table(1000, segments=30)}, steps)


def alternatives(size: int) -> Scenario:
    sql = f"{COUNT} WHERE {' OR '.join(f'n = {2 * n}' for n in range(1, size + 1))}"
    step = {"query": sql, "options": {"useMultistageEngine": True}, "rows": [[5]]}
    return one_cluster({"t": table(10)}, [step])


def client_ids(size: int) -> list[str]:
    """Client ids for queries. Half share an id and are cancelled together, the rest singly."""
    return [f"q{number}" if number % 2 else "many" for number in range(size)]


def running_queries(size: int) -> Scenario:
    """Many running queries, which are listed and cancelled."""
    ids = client_ids(size)
    steps = [
        {"fault": HOLD_QUERIES},
        *(
            {
                "query": COUNT,
                "options": {"clientQueryId": id_, "timeoutMs": 7_200_000},
                "as": f"q{n}",
            }
            for n, id_ in enumerate(ids)
        ),
        {"http": "GET /queries", "text": COUNT},
        *({"http": f"DELETE /queryClient/{id_}"} for id_ in dict.fromkeys(ids)),
        *({"await": f"q{number}", "errors": [503]} for number in range(size)),
    ]
    limits = {"cuvee.broker.max.running.queries": size, "cuvee.broker.max.server.requests": size}
    flags = {f"pinot.{role}.enable.query.cancellation": "true" for role in ("broker", "server")}
    return one_cluster({"t": table(1)}, steps, **limits, **flags)


def many_steps(size: int) -> Scenario:
    steps: list[object] = []
    for number in range(size // 10):
        steps.append({"load": "east/t", "segment": "t_0", "rows": [[number]]})
        steps.append({"fault": f"slow east/server{number % 3 + 1} 10ms for 1s"})
        steps += [{"query": COUNT, "rows": [[3]]}, {"wait": "100ms"}] * 4
    return one_cluster({"t": table(3, segments=3)}, steps)


def idleness(minutes: int) -> Scenario:
    scenario = clusters(3)
    return scenario | {"steps": [{"wait": f"{minutes}m"}, scenario["steps"][0]]}
