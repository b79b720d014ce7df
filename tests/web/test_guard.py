"""Who is let in, and how the command starts and refuses."""

import contextlib
import http.client
import signal
import subprocess
from urllib.parse import urlsplit

import psutil
import pytest

from tests.servers import cli
from tests.support import python
from tests.web.panel import running_panel

pytestmark = pytest.mark.xdist_group("web")

SOCKET = "_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


@pytest.fixture(params=["page", "socket"])
def ask(request, panel):
    """Asks the test's own panel, with headers as given. True if it is let in, and False for a 403."""
    url, is_socket = urlsplit(panel.url), request.param == "socket"

    def ask(path=url.path, host=url.netloc, origin=None):
        headers = {"Host": host, "Origin": origin or f"http://{host}", **(UPGRADE if is_socket else {})}
        with contextlib.closing(http.client.HTTPConnection(url.hostname, url.port)) as connection:
            connection.request("GET", path + SOCKET * is_socket, headers=headers)
            with connection.getresponse() as response:
                return {101 if is_socket else 200: True, 403: False}[response.status]

    ask.path, ask.port = url.path, url.port
    return ask


def test_the_printed_address_is_let_in_also_through_a_forwarded_port(ask):
    assert ask()
    assert ask(host="localhost:9000")


def test_a_missing_or_wrong_token_is_refused(ask):
    assert not any(ask(path) for path in ("/", ask.path[:-2] + "/", ask.path[:-1] + "x/", "/%C3%A9/", "/" + ask.path))


def test_a_wrong_origin_is_refused(ask):
    origins = ("http://other.invalid", "null", f"http://127.0.0.1:{ask.port + 1}", f"https://127.0.0.1:{ask.port}")
    assert not any(ask(origin=origin) for origin in origins)


def test_a_wrong_host_is_refused(ask):
    assert not any(ask(host=f"{name}:{ask.port}") for name in ("other.invalid", "127.0.0.1.other.invalid"))


def test_it_listens_on_loopback_only(panel):
    listening = [found.laddr for found in psutil.Process(panel.process.pid).net_connections() if not found.raddr]
    assert listening == [("127.0.0.1", urlsplit(panel.url).port)]


def test_a_page_without_the_token_is_told_what_to_do(panel, visit):
    tab = visit(f"http://{urlsplit(panel.url).netloc}/")
    assert "Open the address that `repldrive web` printed" in tab.page.inner_text("body")


def test_each_start_has_its_own_token_and_ctrl_c_ends_it_quietly(panel, visit, tmp_path):
    with running_panel(tmp_path) as other:
        assert urlsplit(other.url).path != urlsplit(panel.url).path
        visit(other.url).button("Open a terminal").wait_for()
        other.process.send_signal(signal.SIGINT)
        assert other.process.wait() == (0 if signal.getsignal(signal.SIGINT) == signal.SIG_IGN else 130)  # as under &
    assert other.log.read_text() == ""


def test_a_port_that_cannot_be_used_is_an_error(panel):
    for port, message in ((urlsplit(panel.url).port, "cannot listen on port"), (70000, "from 0 to 65,535")):
        done = cli("web", "--port", port)
        assert (done.returncode, done.stdout) == (2, "")
        assert message in done.stderr


def test_without_the_extra_it_says_how_to_install_it(servers):
    source = "import sys; sys.modules['nicegui'] = None; from repldrive.cli.main import main; sys.exit(main(['web']))"
    done = subprocess.run(python(source), capture_output=True, text=True)
    assert done.returncode == 125
    assert 'pip install ".[web]"' in done.stderr
