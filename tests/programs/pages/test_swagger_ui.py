"""Swagger UI, from the package swagger-ui-bundle, against `cuvee up`."""

import functools
import threading
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Locator, Page, expect
from swagger_ui_bundle import swagger_ui_path

from support.programs import Federation, http, run

TENANTS = """
clusters:
  east:
    tables:
      orders: {columns: {item: STRING}, rows: [[public]]}
      shop.orders: {columns: {item: STRING}, rows: [[private]]}
"""
PAGE = """<!doctype html><meta charset="utf-8">
<link rel="stylesheet" href="ui/swagger-ui.css"><div id="ui"></div>
<script src="ui/swagger-ui-bundle.js"></script>
<script>
SwaggerUIBundle({url: location.hash.slice(1), dom_id: "#ui", validatorUrl: null,
                 tryItOutEnabled: true});
</script>"""


@pytest.fixture(scope="module")
def origin(tmp_path_factory: pytest.TempPathFactory) -> Iterator[str]:
    folder = tmp_path_factory.mktemp("site")
    (folder / "index.html").write_text(PAGE)
    (folder / "ui").symlink_to(swagger_ui_path)
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def tenants(origin: str, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Federation]:
    file: Path = tmp_path_factory.mktemp("up") / "tenants.yaml"
    file.write_text(TENANTS)
    with Federation(file, "--allow-origin", origin) as federation:
        yield federation


def execute(page: Page, method: str, path: str, body: str = "") -> Locator:
    """Gives the body of the response, as the page shows it."""
    block = page.locator(f'.opblock-{method}:has(.opblock-summary-path[data-path="{path}"])')
    if not block.get_by_role("button", name="Execute").is_visible():
        block.locator(".opblock-summary-control").click()
    if body:
        block.locator("textarea").fill(body)
    block.get_by_role("button", name="Execute").click()
    return block.locator(".live-responses-table .highlight-code")


def test_it_sets_the_database_once_for_all_calls(
    browser: Browser, origin: str, tenants: Federation
) -> None:
    query = '{"sql": "SELECT item FROM orders"}'
    with browser.new_page() as page:
        page.goto(f"{origin}/#{tenants['CONTROL_URL']}/openapi.json")
        expect(execute(page, "post", "/query/sql", query)).to_contain_text('"public"')

        page.get_by_role("button", name="Authorize", exact=True).click()
        form = page.locator(".auth-container").filter(has_text="Database")
        form.get_by_role("textbox").fill("shop")
        form.locator("button.authorize").click()
        form.get_by_role("button", name="Close").click()

        expect(execute(page, "post", "/query/sql")).to_contain_text('"private"')
        expect(execute(page, "post", "/sql", query)).to_contain_text('"private"')
        expect(execute(page, "get", "/tables")).to_contain_text('"shop.orders"')
        expect(execute(page, "get", "/status")).to_contain_text('"east/broker1"')
        expect(page.locator(".errors-wrapper")).to_have_count(0)


def test_other_clients_are_given_the_nodes_own_addresses(tenants: Federation) -> None:
    paths = http.get(tenants["CONTROL_URL"] + "/openapi.json").json()["paths"]
    addresses = [server["url"] for server in paths["/health"]["servers"]]
    assert addresses == [tenants["CONTROLLER_URL"], tenants["BROKER_URL"]]
    assert [http.get(f"{address}/health").text for address in addresses] == ["OK", "OK"]


def test_only_the_allowed_origin_is_let_in(
    origin: str, tenants: Federation, sample: Federation
) -> None:
    def status(federation: Federation, path: str, **headers: str) -> int:
        return http.get(federation["CONTROL_URL"] + path, headers=headers).status_code

    health = "/nodes/east/broker1/health"
    assert status(tenants, health, Origin=origin) == 200
    assert status(tenants, health, Origin=origin + "0") == 403
    assert status(tenants, health, Origin=origin, Host="other.example") == 403
    assert status(tenants, "/nodes/east/zk1/health", Origin=origin) == 404
    assert status(tenants, "/nodes/east", Origin=origin) == 404
    assert status(sample, "/openapi.json", Origin=origin) == 403
    assert status(sample, "/openapi.json", Origin="") == 403
    for wrong in ("*", "null", "", "http://localhost:8080/"):
        assert run("cuvee", "up", "--allow-origin", wrong, "--", "true").returncode == 2


def test_a_relayed_call_is_sent_as_it_is_and_meets_faults(origin: str, tenants: Federation) -> None:
    url = tenants["CONTROL_URL"] + "/nodes/east/broker1/query/sql"
    query = {"sql": "SELECT '${a.id} $${b}'"}
    answer = http.post(url, json=query, headers={"Origin": origin})
    assert answer.json()["resultTable"]["rows"] == [["${a.id} $${b}"]]
    tenants.fault("crash east/broker1")
    assert http.post(url, json=query, headers={"Origin": origin}).status_code == 502
    assert tenants.control("/reset").status_code == 200
