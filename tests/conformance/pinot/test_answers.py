"""Single-stage queries over real and fake servers, against Pinot's broker over real servers."""

from collections.abc import Callable

import pytest

from conformance.pinot.answers import (
    NULLS,
    await_ids,
    difference,
    expect_agreement,
    respond,
    with_all_groups,
)
from conformance.pinot.controller import schema_of
from conformance.pinot.datasets import HERE, SUITES, queries_in, types
from conformance.pinot.federations import OURS, SUBJECTS, Federations

# Pinot's broker sends these mistakes on. A fake server refuses them too, with 700 or 710.
OTHER_CODES_FROM_FAKES = (
    "SELECT SUM(*) FROM pair",
    "SELECT s, COUNT(*) FROM pair GROUP BY s HAVING id > 1",
    "SELECT s, COUNT(*) FROM pair GROUP BY s ORDER BY id",
    "SELECT id FROM pair ORDER BY COUNT(*)",
)


@pytest.mark.parametrize("subject", SUBJECTS)
@pytest.mark.parametrize("suite", SUITES)
def test_queries_get_pinots_answers(
    suite: str, subject: str, federations: Federations, note: Callable[[str], None]
) -> None:
    make, list_queries = SUITES[suite]
    url = SUBJECTS[subject](federations)
    federations.load([make()], url)
    queries = list_queries() if subject in OURS else list(map(with_all_groups, list_queries()))
    if unlimited := len(set(queries) - set(list_queries())):
        note(f"{unlimited} asked for all groups")
    if subject not in OURS:
        queries = [sql for sql in queries if not sql.startswith(OTHER_CODES_FROM_FAKES)]
    expect_agreement([difference(sql, federations.pinot, url) for sql in queries], note)


@pytest.mark.parametrize("subject", OURS)
def test_the_listed_differences_in_the_dialect_are_still_there(
    subject: str, federations: Federations, note: Callable[[str], None]
) -> None:
    url = OURS[subject](federations)
    federations.load([types()], url)
    queries = queries_in(HERE / "types-different.sql")
    assert [sql for sql in queries if not difference(sql, federations.pinot, url)] == []
    note(f"{len(queries)} queries")


@pytest.mark.parametrize(
    ("sql", "right"),
    [
        ("SELECT SUM(CASE WHEN bd IN (100, 0) THEN id ELSE 0 END) FROM pair", [(14,)]),
        ("SELECT VAR_POP(id) FILTER (WHERE id < 3) FROM pair GROUP BY id % 2", [(0,), (0,)]),
    ],
    ids=["decimals-in-a-list", "variance-of-no-rows"],
)
def test_where_a_real_server_crashes_we_say_so_and_a_fake_one_answers(
    sql: str, right: list[tuple[int]], federations: Federations
) -> None:
    federations.load([types()], federations.ours_over_real, federations.ours_over_fakes)
    assert respond(federations.pinot, sql).codes
    assert respond(federations.ours_over_real, sql).codes
    assert respond(federations.ours_over_fakes, sql).rows == right


@pytest.mark.parametrize(
    ("sql", "pinots", "right"),
    [
        (f"{NULLS}SELECT SUM(id) FROM pair WHERE NOT i = 10", 16, 13),
        (f"{NULLS}SELECT SUM(id) FILTER (WHERE NOT i = 7) FROM pair", 16, 13),
        ("SELECT SUM(id) FILTER (WHERE i <> 7) FROM pair WHERE NOT i = 10 AND id > 0", 12, 11),
    ],
    ids=["null", "null-in-a-filter", "beside-a-filter"],
)
def test_what_real_servers_get_wrong_is_right_through_our_broker(
    sql: str, pinots: int, right: int, federations: Federations
) -> None:
    federations.load([types()], federations.ours_over_real)
    assert respond(federations.pinot, sql).rows == [(pinots,)]
    assert respond(federations.ours_over_real, sql).rows == [(right,)]


def test_a_real_server_skips_no_null_that_sorts_first(federations: Federations) -> None:
    """For Pinot's broker it does, going by the segments' ranges."""
    controller = federations.east.controller
    controller.add_table("topped", schema_of(id="INT", n="INT"))
    controller.upload("topped", "null", '{"id": 1}')
    controller.upload("topped", "five", '{"id": 2, "n": 5}')
    for url, first in (federations.pinot, 2), (federations.ours_over_real, 1):
        await_ids(url, "topped", [1, 2], prefix="")
        assert respond(url, "SELECT id FROM topped ORDER BY n DESC LIMIT 1", NULLS).rows == [
            (first,)
        ]
