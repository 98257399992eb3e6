"""Opens pages in Debian's Chromium, and fails a test whose page has an error or calls out."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from support.programs import run


@pytest.fixture(scope="session")
def browser() -> Iterator[Browser]:
    expect.set_options(timeout=30_000)  # A busy machine is no failure.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium")


@pytest.fixture
def show(browser: Browser) -> Iterator[Callable[[Path], Page]]:
    complaints: list[str] = []
    with browser.new_context(viewport={"width": 1440, "height": 900}, offline=True) as context:

        def open_page(file: Path) -> Page:
            page = context.new_page()
            page.on("pageerror", lambda error: complaints.append(str(error.stack)))
            page.on("console", lambda message: complaints.append(message.text))
            page.on("request", lambda sent: note_request(sent.url, file))
            page.goto(file.as_uri())
            return page

        def note_request(url: str, file: Path) -> None:
            if url != file.as_uri():
                complaints.append(f"it asked for {url}")

        yield open_page
    assert complaints == []


@pytest.fixture
def page_of(tmp_path: Path, show: Callable[[Path], Page]) -> Callable[..., Page]:
    """Gives a scenario, as a file or as text, to a command, and opens the page that it writes."""

    def make(command: str, scenario: Path | str, *flags: str | Path, status: int) -> Page:
        if isinstance(scenario, str):
            (tmp_path / "scenario.yaml").write_text(scenario)
            scenario = tmp_path / "scenario.yaml"
        done = run("cuvee", command, scenario, *flags, "--report", tmp_path / "page.html")
        assert done.returncode == status, done.stdout + done.stderr
        return show(tmp_path / "page.html")

    return make
