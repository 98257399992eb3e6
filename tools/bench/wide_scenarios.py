"""Scenarios that each grow in one direction. Their steps state the right answers."""

from collections.abc import Callable
from typing import Any

Scenario = dict[str, Any]
COUNT = "SELECT COUNT(*) FROM t"
NARROW = f"{COUNT} WHERE n BETWEEN 7 AND 9"


def table(rows: int, **keys: object) -> dict[str, object]:
    return {"columns": {"n": "LONG"}, "rows": [[n] for n in range(1, rows + 1)], **keys}


def one_cluster(tables: dict[str, object], steps: list[Any], **config: object) -> Scenario:
    return {
        "clusters": {"east": {"servers": 3, "tables": tables}},
        "config": config,
        "steps": steps,
    }


def clusters(size: int) -> Scenario:
    """One broker reads them all."""
    names = [f"c{number}" for number in range(size)]
    members = {
        name: {"servers": 3, "brokers": int(name == "c0"), "tables": {name: table(30, segments=3)}}
        for name in names
    }
    query = {"query": f"SET enableMultiClusterRouting=true; {COUNT}", "rows": [[30 * size]]}
    return {"clusters": members, "logical_tables": {"t": names}, "steps": [query] * 100}


def tables(size: int) -> Scenario:
    """Each is read, and every tenth is changed."""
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


def in_list_sql(size: int) -> str:
    return f"{COUNT} WHERE n IN ({', '.join(str(2 * n) for n in range(1, size + 1))})"


def in_list(size: int) -> Scenario:
    steps = [
        {"query": in_list_sql(size), "options": {"useMultistageEngine": engine}, "rows": [[500]]}
        for engine in (False, True)
    ]
    return one_cluster({"t": table(1000, segments=30)}, steps)


def running_queries(size: int) -> Scenario:
    """They are listed, and cancelled a half at once and a half one by one."""
    ids = [f"q{number}" if number % 2 else "many" for number in range(size)]
    steps = [
        {"fault": "slow east/servers 50m"},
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
    flags = {"pinot.server.enable.query.cancellation": True}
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


# What each is called, and its large size.
DIRECTIONS: dict[Callable[[int], Scenario], tuple[str, int]] = {
    clusters: ("clusters", 20),
    tables: ("tables", 5_000),
    segments: ("segments", 200_000),
    in_list: ("values in IN", 100_000),
    running_queries: ("running queries", 10_000),
    many_steps: ("steps", 10_000),
    idleness: ("idle minutes", 1_440),
}
