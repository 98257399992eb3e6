import json
import re
from collections.abc import Callable
from pathlib import Path

import pytest
from playwright.sync_api import Locator, Page, expect

from support.programs import ROOT, run

OUTAGE = Path(__file__).parent / "outage.yaml"
TWO_COASTS = f"include: {ROOT}/scenarios/two-coasts.yaml\n"
PageOf = Callable[..., Page]


def part(page: Page, name: str) -> Locator:
    return page.get_by_label(name, exact=True)


def test_choosing_the_failing_query_shows_its_cause(page_of: PageOf) -> None:
    page = page_of("run", OUTAGE, status=1)
    details = part(page, "Details")
    expect(page.get_by_role("alert")).to_contain_text("Line 39: this did not go as expected")
    expect(details.get_by_role("heading", level=2)).to_have_text("Query 4")

    page.locator(".query.complete").click()
    expect(details).to_contain_text("SELECT SUM(revenue) FROM sales")
    expect(part(page, "What happened")).to_contain_text("4 segments read on 4 servers")

    page.locator(".query.flagged").click()
    expect(details).to_contain_text("ORDER BY revenue DESC")
    left_out, retried = part(page, "What happened").get_by_role("listitem").all()
    expect(left_out).to_contain_text("1 segment of apac/sales_apac_OFFLINE left out")
    expect(left_out).to_contain_text("apac/server1 was silent until the deadline")
    expect(left_out.locator("code")).to_have_text("partition east apac")
    expect(retried).to_contain_text(re.compile("west/server1 closed the .*west/server2 answered"))
    expect(retried.locator("code")).to_have_text("crash west/server1")
    expect(part(page, "Expected").locator("tr.lacking td")).to_have_text(["\u2212", "JP", "50"])
    expect(part(page, "Actual").locator("tbody tr")).to_have_count(4)
    expect(part(page, "Errors in the response")).to_contain_text("427")
    expect(part(page, "Messages").locator(".arrow.lost")).to_have_count(2)
    segment = part(page, "Segments").get_by_role("row").filter(has_text="sales_east_0")
    expect(segment.get_by_role("cell")).to_contain_text(["sales_east_0", "read", "east/server1"])


def test_the_timeline_has_lanes_bands_bars_and_folds(page_of: PageOf) -> None:
    timeline = part(page_of("run", OUTAGE, status=1), "Timeline")
    expect(timeline.locator(".lane")).to_have_count(13)
    for kind, number in {"complete": "1", "cancelled": "2", "failed": "3", "flagged": "4"}.items():
        expect(timeline.locator(f".query.{kind}")).to_have_attribute("data-query", number)
        expect(timeline.get_by_text(kind, exact=True)).to_be_visible()
    for node, bands, outages in (
        ("west/server1", 1, 1),
        ("west/server2", 0, 0),
        ("apac/zk1", 1, 0),
    ):
        lane = timeline.locator(f'[data-node="{node}"]')
        expect(lane.locator(".band")).to_have_count(bands)
        expect(lane.locator(".down")).to_have_count(outages)
    # The minute's wait is narrower than a query of a tenth of a second.
    wait = timeline.locator(".fold").filter(has_text="60 s").locator("rect").bounding_box()
    first = timeline.locator(".query.complete rect").bounding_box()
    assert wait
    assert first
    assert wait["width"] < 60 < first["width"]

    timeline.get_by_role("button", name="This query").click()
    expect(timeline.locator(".query")).to_have_count(1)
    timeline.get_by_role("button", name="Whole run").click()
    expect(timeline.locator(".query")).to_have_count(4)


def test_pointing_tells_of_events_and_dragging_zooms(page_of: PageOf) -> None:
    page = page_of("run", OUTAGE, status=1)
    warnings = page.locator('[data-node="east/broker1"] .warning').bounding_box()
    assert warnings
    page.mouse.move(warnings["x"] + 5, warnings["y"] + 4)
    expect(page.locator(".tip")).to_contain_text("Avoiding Server_west-server1_8098")
    page.mouse.down()
    page.mouse.up()
    expect(part(page, "Events").locator("tr.chosen")).to_contain_text("Avoiding Server_west")

    page.evaluate("scrollTo(0, 0)")
    bar = page.locator(".query.failed rect").bounding_box()
    assert bar
    page.mouse.move(bar["x"] - 10, bar["y"])
    page.mouse.down()
    page.mouse.move(bar["x"] + 10, bar["y"])
    page.mouse.up()
    expect(page.locator(".query")).to_have_count(1)
    expect(page.locator(".query")).to_have_attribute("data-query", "3")


def test_a_lost_cluster_and_an_offline_segment_are_told_apart(page_of: PageOf) -> None:
    steps = """steps:
      - fault: offline east/sales_east
      - fault: partition east west
      - wait: 35s
      - query: SELECT COUNT(*) FROM sales
    """
    causes = part(page_of("run", TWO_COASTS + steps, status=1), "What happened")
    expect(causes).to_contain_text("sales_east_OFFLINE left out: the broker knew of no replica")
    expect(causes).to_contain_text("2 segments of west/sales_west_OFFLINE left out: the broker had")


def test_a_silently_short_answer_does_not_pass_for_complete(page_of: PageOf) -> None:
    steps = """broker: pinot
steps:
      - fault: crash west
      - fault: restart east/broker1
      - wait: 2m
      - query: SELECT COUNT(*) FROM sales
    """
    page = page_of("run", TWO_COASTS + steps, status=1)
    expect(page.get_by_role("alert")).to_contain_text("'complete-or-flagged' is broken")
    expect(page.locator(".query.silent")).to_have_count(1)
    expect(part(page, "What happened")).to_contain_text("no server was asked, and no error says so")


def test_it_opens_on_a_failure_that_is_no_querys(page_of: PageOf) -> None:
    steps = "steps:\n  - fault: crash east/controller\n  - http: GET /tables\n"
    details = part(page_of("run", TWO_COASTS + steps, status=1), "Details")
    expect(details).to_contain_text("no reply from east/controller")
    expect(details.get_by_label("Faults in force")).to_contain_text("crash east/controller")


def test_one_page_holds_each_file_and_opens_on_the_first_failure(
    page_of: PageOf, tmp_path: Path
) -> None:
    (tmp_path / "bad.yaml").write_text("clustres: {}")
    passing = ROOT / "scenarios/faults/crash.yaml"
    page = page_of("run", passing, OUTAGE, tmp_path / "bad.yaml", "--seeds", "2", status=2)
    expect(page.locator("header")).to_contain_text("2 of 2 seeds failed")
    part(page, "File").select_option(index=2)
    expect(page.get_by_role("alert")).to_contain_text("unknown key 'clustres'")
    part(page, "File").select_option(index=0)
    expect(page).to_have_title(f"Passed: {passing}")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_wide_rows_keep_their_last_column_in_sight(page_of: PageOf) -> None:
    wide = "x" * 35
    scenario = f"""
clusters: {{east: {{tables: {{notes: {{columns: {{note: STRING}}, rows: [[{wide}]]}}}}}}}}
steps: [{{query: "SELECT note, COUNT(*) FROM notes GROUP BY note", rows: [[{wide}, 2]]}}]
"""
    actual = part(page_of("run", scenario, status=1), "Actual")
    expect(actual).to_contain_text(wide)
    assert actual.evaluate("side => side.scrollWidth <= side.clientWidth")


def test_a_live_run_has_a_report_too(page_of: PageOf) -> None:
    steps = "steps:\n  - fault: crash west/server2\n  - query: SELECT COUNT(*) FROM sales\n"
    page = page_of("run", TWO_COASTS + steps, "--live", status=1)
    expect(part(page, "What happened")).to_contain_text("left out: west/server2")


def test_recording_changes_nothing_in_the_run(tmp_path: Path) -> None:
    run("cuvee", "run", OUTAGE, "--trace", tmp_path / "plain")
    run("cuvee", "run", OUTAGE, "--trace", tmp_path / "recorded", "--report", tmp_path / "a.html")
    assert (tmp_path / "plain").read_bytes() == (tmp_path / "recorded").read_bytes() != b""


@pytest.mark.parametrize("command", ["run", "whatif"])
def test_markup_stays_text_and_credentials_stay_out(
    page_of: PageOf, tmp_path: Path, command: str
) -> None:
    markup = "</script><!--<img src=x onerror=alert(1)>&amp;{{script}}"
    query = f"SELECT name AS \"{markup}\" FROM t WHERE name <> '</pre>{markup}'"
    table = {"columns": {"name": "STRING"}, "rows": [[markup]]}
    scenario = {
        "config": {"some.password": "sesame1"},
        "clusters": {"east": {"tables": {"t": table}}},
        "steps": [
            {"http": "GET /tables?token=sesame2&a=<i>", "headers": {"Cookie": "sesame3"}},
            {
                "query": query,
                "headers": {"Authorization": "Basic sesame4"},
                "options": {"secret": "sesame5", "clientQueryId": "<i>"},
                "rows": [["<i>other</i>"]],
            },
        ],
    }
    file = tmp_path / "<i>&.yaml"
    file.write_text(json.dumps(scenario))
    page = page_of(command, file, status=1 if command == "run" else 0)
    expect(page.get_by_role("heading", level=1)).to_contain_text("<i>&.yaml")
    expect(part(page, "Details").locator("pre").first).to_have_text(query)
    rows = part(page, "Actual" if command == "run" else "Healthy")
    expect(rows.locator("th").last).to_have_text(markup)
    expect(rows.locator("td").last).to_have_text(markup)
    expect(page.locator("img, i")).to_have_count(0)
    assert "sesame" not in (tmp_path / "page.html").read_text()


def test_a_long_run_is_drawn_in_part_and_can_be_searched(page_of: PageOf) -> None:
    steps = "steps:\n  - query: SELECT COUNT(*) FROM sales\n    rows: [[5]]\n    within: 30s\n"
    page = page_of("run", TWO_COASTS + steps, status=1)
    chosen = page.locator(".query.chosen")
    last = int(chosen.get_attribute("data-query") or 0)
    assert last > 250
    assert page.locator(".query").count() < 30
    events = part(page, "Events")
    expect(events.locator("tbody tr.chosen")).to_have_count(1)
    events.get_by_role("searchbox").fill("broker.ready")
    expect(events.locator("tbody tr")).to_have_count(3)
    part(page, "Queries").get_by_role("button", name="Earlier").click()
    part(page, "Queries").locator("tbody tr").first.press("Enter")
    expect(chosen).to_have_attribute("data-query", str(last - 99))


def test_explore_leaves_a_report_beside_each_failure(
    show: Callable[[Path], Page], tmp_path: Path
) -> None:
    pinot = ROOT / "scenarios/pinot/two-regions.yaml"
    done = run("cuvee", "explore", pinot, "--failures", "1", "--jobs", "1", "--out", tmp_path)
    assert done.returncode == 1, done.stdout + done.stderr
    [saved] = tmp_path.glob("*.yaml")
    assert f"report: {saved.with_suffix('.html')}" in done.stdout
    page = show(saved.with_suffix(".html"))
    invariant = saved.stem.rsplit("-", 1)[0]
    expect(page.get_by_role("alert").first).to_contain_text(f"'{invariant}' is broken")
    expect(part(page, "Timeline")).to_be_visible()
