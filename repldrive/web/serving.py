"""Puts the panel on a port, with NiceGUI."""

from __future__ import annotations

import secrets
import socket
import sys
from collections.abc import Callable

import msgspec
import uvicorn
from fastapi import FastAPI
from nicegui import Client, app, ui

from repldrive import bundle
from repldrive.errors import InputError
from repldrive.transport.address import Address
from repldrive.web import settings
from repldrive.web.guard import Guard
from repldrive.web.link import Link
from repldrive.web.page import Page

HOST = "127.0.0.1"
TOKEN_BYTES = 24
#: Seconds for which a page that has lost its connection is remembered. Later, it reloads itself.
RECONNECT_TIMEOUT = 10.0
#: Seconds that open pages may delay the end.
SHUTDOWN_TIMEOUT = 2

_STATIC = bundle.folder("web/static")


class _Panel(ui.element, component="static/panel.js", esm={"repldrive-panel": "static"}):
    pass


def serve(address: Address, port: int, announce: Callable[[str], None]) -> None:
    """Until a signal ends it. `announce` is given the page's address."""
    link, token = Link(address), secrets.token_urlsafe(TOKEN_BYTES)

    @ui.page("/")
    def page(client: Client) -> None:
        _build(client, link)

    site = FastAPI(openapi_url=None)
    app.config.socket_io_js_transports = ["websocket"]
    ui.run_with(
        site,
        mount_path=f"/{token}",
        title="repldrive",
        favicon=(_STATIC / "icon.svg").read_text(encoding="utf-8"),
        viewport="width=device-width, initial-scale=1, interactive-widget=resizes-content",  # a phone's keyboard
        dark=None,
        tailwind=False,
        binding_refresh_interval=None,
        reconnect_timeout=RECONNECT_TIMEOUT,
        message_history_length=0,  # a page that has missed something starts afresh, so no screen need be kept
        gzip_middleware_factory=None,
        show_welcome_message=False,
    )
    config = uvicorn.Config(
        Guard(site, token),
        log_level="error",
        access_log=False,  # every path has the token in it
        proxy_headers=False,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=SHUTDOWN_TIMEOUT,
        workers=1,
    )
    with _listen(port) as listening:
        app.on_startup(lambda: announce(f"http://{HOST}:{listening.getsockname()[1]}/{token}/"))
        uvicorn.Server(config).run([listening])


def _build(client: Client, link: Link) -> None:
    ui.add_css(_STATIC / "panel.css")
    with _Panel() as panel:
        terminal = ui.xterm({"allowProposedApi": True})
    page = Page(link, settings.usual_path(), panel.run_method)
    panel.props["server"] = link.address.name
    panel.props["terminal-id"] = terminal.id
    panel.props["first-settings"] = msgspec.to_builtins(page.browser.settings)
    panel.on("message", lambda event: page.receive(event.args))
    client.on_connect(page.connect)
    # The end of an old connection may be noticed only after the next has begun.
    client.on_disconnect(lambda: None if client.has_socket_connection else page.disconnect())


def _listen(port: int) -> socket.socket:
    # asyncio turns off Nagle's delay only on a socket that names its protocol.
    listening = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        if sys.platform == "win32":
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_EXCLUSIVEADDRUSE, 1)
        else:
            listening.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listening.bind((HOST, port))
        listening.listen()
    except OSError as error:
        listening.close()
        raise InputError(f"cannot listen on port {port}: {error.strerror}; give another, or no --port") from None
    return listening
