import re
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Page, expect

from support.programs import run

FEDERATION = """
defaults:
  options: {enableMultiClusterRouting: true, timeoutMs: 2000}
clusters:
  east:
    tables:
      sales_east: {columns: {amount: LONG}, rows: [[1]]}
  west:
    tables:
      sales_west: {columns: {amount: LONG}, rows: [[10]]}
logical_tables:
  sales: [sales_east, sales_west]
steps:
  - query: SELECT SUM(amount) FROM sales
  - query: SET useMultistageEngine=true; SELECT SUM(amount) FROM sales
  - query: SELECT SUM(amount) FROM sales
"""
REPLICATED = """
clusters:
  shop:
    servers: 2
    tables:
      orders:
        columns: {amount: LONG}
        rows: [[1]]
        replicas: 2
        table_config: {quota: {maxQueriesPerSecond: 1}}
"""
HIDDEN = "Hidden by Pinot's broker"
INCOMPLETE = "Make an answer incomplete"
PINOT_ONLY = "Harm only Pinot's broker"
HARMLESS = "Leave every answer complete"


def whatif(folder: Path, scenario: str) -> str:
    (folder / "scenario.yaml").write_text(scenario)
    done = run("cuvee", "whatif", folder / "scenario.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def read_table(output: str) -> dict[tuple[str, str], list[str]]:
    """By failure and query: the title above the row, then its cells."""
    table = {}
    title = failure = ""
    for line in output.splitlines():
        if heading := re.match(r"(.*) \(\d+\)\. ", line):
            title = heading[1]
        cells = re.split(r"  +", line)
        if len(cells) == 6 and cells[1][0] not in "q-":
            failure = cells[0] or failure
            table[failure, cells[1]] = [title, *cells[2:]]
    return table


def without_times(row: list[str]) -> list[str]:
    return [cell.split(",")[0] for cell in row]


def test_each_loss_is_tried_early_and_late_on_both_brokers(tmp_path: Path) -> None:
    output = whatif(tmp_path, FEDERATION)
    table = read_table(output)
    assert "2 queries against 29 single failures" in output
    assert len({failure for failure, _ in table}) == 29
    assert output.index(HIDDEN) < output.index(INCOMPLETE) < output.index(HARMLESS)

    # cuvee's broker stops waiting for a lost cluster, and Pinot's never does.
    title, early, late, *pinots = table["partition east west", "1"]
    assert (title, early, pinots) == (INCOMPLETE, "flagged 427, 2s", ["flagged 427, 2s"] * 2)
    assert re.fullmatch(r"flagged 510, \dms", late)
    assert without_times(table["partition west/server1 west/zk", "2"]) == [
        HIDDEN,
        *("complete", "flagged 235"),
        *("complete", "SILENTLY SHORT"),
    ]
    assert without_times(table["partition east/broker1 west/zk", "all"]) == [
        HIDDEN,
        *("complete", "flagged 510"),
        *("complete", "complete"),
    ]
    assert without_times(table["crash west/controller", "all"]) == [HARMLESS, *["complete"] * 4]


def test_every_replica_is_tried_and_no_quota_is_met(tmp_path: Path) -> None:
    output = whatif(tmp_path, REPLICATED)
    assert '1. SELECT COUNT(*) FROM "orders" (at shop/broker1)' in output
    for server in ("shop/server1", "shop/server2"):
        assert without_times(read_table(output)[f"crash {server}", "1"]) == [
            PINOT_ONLY,
            *("complete", "complete"),
            *("failed 425 427", "complete"),
        ]


def test_no_loss_is_blamed_for_what_pinot_never_answers(tmp_path: Path) -> None:
    output = whatif(
        tmp_path, REPLICATED + "steps: [query: 'SELECT * FROM cluster(default, orders)']"
    )
    assert "Pinot's broker cannot answer query 1 even when nothing is broken (700" in output
    assert f"{PINOT_ONLY}: none." in output
    table = read_table(output)
    assert table["crash shop/server1", "1"][0] == HARMLESS
    assert table["crash shop/broker1", "1"][0] == INCOMPLETE


def test_queries_with_the_same_sql_are_told_apart(tmp_path: Path) -> None:
    steps = """steps:
  - {query: SELECT * FROM orders, database: default}
  - {query: SELECT * FROM orders, options: {timeoutMs: 500, token: hush}}
"""
    output = whatif(tmp_path, REPLICATED + steps)
    assert "1. SELECT * FROM orders (at shop/broker1, in the database default)" in output
    assert "2. SELECT * FROM orders (at shop/broker1, timeoutMs=500, token=***)" in output


def test_it_warns_of_rows_that_count_twice(tmp_path: Path) -> None:
    scenario = """
clusters:
  east:
    tables:
      products: {columns: {id: INT, name: STRING}, rows: [[1, a], [2, b]]}
      sales: {columns: {id: INT}, rows: [[1]]}
  west:
    tables:
      products: {columns: {name: STRING, id: INT}, rows: [[b, 2], [c, 3]]}
      sales: {columns: {id: INT}, rows: [[2]]}
logical_tables:
  twice: [products]
  once: [{table: products, multiCluster: false}]
  sharded: [sales]
"""
    copies, namesake = re.findall("Warning: (.*)", whatif(tmp_path, scenario))
    assert copies.startswith("The logical table twice counts rows more than once")
    assert "products_OFFLINE holds the same rows in east and west (1 of its 3" in copies
    assert namesake.startswith("Pinot's broker gives query 2 another answer")


def test_early_steps_set_it_up_and_a_broken_query_is_left_out(tmp_path: Path) -> None:
    steps = """steps:
  - http: PUT /tables/orders/state?state=disable&type=offline
  - query: SELECT COUNT(*) FROM orders
"""
    (tmp_path / "broken.yaml").write_text(REPLICATED + steps)
    refused = run("cuvee", "whatif", tmp_path / "broken.yaml")
    assert refused.returncode == 2
    assert re.search(r"no query is left to ask.*FROM orders \(191", refused.stderr)

    output = whatif(tmp_path, REPLICATED + steps + "  - query: SELECT now()")
    assert "Left out, as it is not complete even when nothing is broken: SELECT COUNT" in output
    assert "1. SELECT now()" in output
    assert "SILENTLY" not in output


def test_the_page_opens_on_what_is_hidden(page_of: Callable[..., Page], tmp_path: Path) -> None:
    page = page_of("whatif", FEDERATION, status=0)
    details = page.get_by_label("Details")
    expect(details).to_contain_text("silently short")
    expect(details.get_by_label("Healthy").locator("tbody")).to_contain_text("11")

    rows = page.get_by_label(INCOMPLETE).get_by_role("row")
    rows.filter(has_text="partition east west").get_by_role("button").nth(1).click()
    expect(details).to_contain_text("Remote cluster 'west' is not connected")
    (tmp_path / "closer.yaml").write_text(details.locator("pre").last.inner_text())
    assert "but got errors [510]" in run("cuvee", "run", tmp_path / "closer.yaml").stdout
