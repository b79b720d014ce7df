import pytest

import repldrive as rd
from tests.servers import private_servers
from tests.support import PLAIN_ENV, missing
from tests.web.panel import TIMEOUT, Tab, chromium, find_chromium, running_panel


# Not for the whole session: Playwright keeps an event loop running in this thread, which other tests could not bear.
@pytest.fixture(scope="package")
def context():
    """One for all the tests, so that the page's scripts come from its cache."""
    if not find_chromium():
        missing("chromium")
    with chromium() as browser:
        made = browser.new_context(permissions=["clipboard-read", "clipboard-write"])
        made.set_default_timeout(TIMEOUT * 1000)
        yield made


@pytest.fixture(scope="package")
def shared_panel(tmp_path_factory):
    with (
        pytest.MonkeyPatch.context() as monkeypatch,
        private_servers(monkeypatch) as folder,
        running_panel(tmp_path_factory.mktemp("panel"), SHELL="/bin/sh") as running,
    ):
        running.servers = folder
        yield running


@pytest.fixture
def panel(shared_panel):
    yield shared_panel
    shared_panel.settings.unlink(missing_ok=True)
    assert shared_panel.log.read_text() == ""
    assert not list(shared_panel.cwd.iterdir())


@pytest.fixture
def table(panel):
    with rd.connect() as connection:
        yield connection
        for info in connection.list_sessions():
            connection.kill(info.name)


@pytest.fixture
def new(table, tmp_path):
    def new(name, argv, **options):
        options = {"cwd": tmp_path, "rows": 12, "cols": 60, **options}
        return table.new(name, argv, env={**PLAIN_ENV, "HOME": tmp_path}, **options)

    return new


@pytest.fixture
def visit(context):
    """Opens an address. The page may raise no error, and ask nothing of any other host."""
    from playwright.sync_api import expect

    expect.set_options(timeout=TIMEOUT * 1000)
    pages, faults = [], []

    def visit(url, context=context):
        page, host = context.new_page(), url.split("/")[2]
        pages.append(page)

        def note(request):
            if request.url.split("/")[2] != host:
                faults.append(request.url)

        page.on("request", note)
        page.on("websocket", note)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.goto(url)
        return Tab(page)

    yield visit
    for page in pages:
        page.close()  # end no test while its page is reloading: Chromium may then never close it (crbug 536385539)
    assert faults == []


@pytest.fixture(scope="package")
def phone(context):
    made = context.browser.new_context(viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    made.set_default_timeout(TIMEOUT * 1000)
    return made


@pytest.fixture
def open_panel(panel, visit):
    return lambda: visit(panel.url)
