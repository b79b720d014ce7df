"""Lets through only what comes from the panel's own page. Whoever gets past this can type into every session."""

from __future__ import annotations

import hmac
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Any port, since `ssh -L` may change it. The name is what keeps out a site that points its own at this machine.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?")

# NiceGUI needs inline scripts, and Vue compiles its templates with eval.
_POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline';"
    " img-src 'self' data:; connect-src 'self' ws://{host}; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
)


class Guard:
    """The token is the first part of every path. A cookie would also be sent to every other port of this machine."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self._app = app
        self._token = token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        if reason := self._refusal(scope, headers):
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close"})  # before the handshake, this is a 403
            return await PlainTextResponse(f"repldrive: {reason}\n", 403)(scope, receive, send)

        async def send_confined(message: Message) -> None:
            if message["type"] == "http.response.start":
                added = MutableHeaders(scope=message)
                added["Content-Security-Policy"] = _POLICY.format(host=headers["host"])
                added["Referrer-Policy"] = "same-origin"
                added["X-Content-Type-Options"] = "nosniff"
            await send(message)

        return await self._app(scope, receive, send_confined)

    def _refusal(self, scope: Scope, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not _LOOPBACK.fullmatch(host):
            return "the Host is wrong. The panel answers only as 127.0.0.1 or localhost."
        # A browser always names the origin of a socket, and never that of an address that was typed.
        if origin != f"http://{host}" and (origin is not None or scope["type"] == "websocket"):
            return "the Origin is wrong. Only the panel's own page may use it."
        given = scope["path"].removeprefix("/").partition("/")[0]
        if not hmac.compare_digest(given.encode(errors="replace"), self._token):
            return "the token is missing or old. Open the address that `repldrive web` printed at its last start."
        return None
