"""`repldrive web`."""

from __future__ import annotations

import json
from argparse import Namespace

from repldrive import checks
from repldrive.cli.main import extras
from repldrive.commands.grammar import PROGRAM
from repldrive.console import status
from repldrive.transport.address import Address

MAX_PORT = 65_535


def web(arguments: Namespace) -> int:
    checks.integer("--port", arguments.port, 0, MAX_PORT)
    address = Address(arguments.server)
    extras.require("web")
    from repldrive.web.serving import serve

    def announce(url: str) -> None:
        status.write((json.dumps({"url": url}) if arguments.json else url) + "\n")
        if not arguments.json:
            status.warn(PROGRAM, f"open that address for {address}, and keep it private. Ctrl-C stops only the panel.")

    serve(address, arguments.port, announce)
    return status.OK
