"""Answers a command when no server is running, as an empty one would, and without starting one."""

from __future__ import annotations

import os
import socket

from repldrive.client.errands import block_on
from repldrive.client.local import LocalClient
from repldrive.server.listener import Server
from repldrive.transport.address import Address
from repldrive.transport.dialing import Dialed


def stand_in(address: Address) -> Dialed:
    near, far = socket.socketpair()
    block_on(Server(address, LocalClient.with_new_engine(0), "none").adopt(far))
    return Dialed(near, str(address), os.getpid())
