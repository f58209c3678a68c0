"""Listen on an address, and serve a model there until told to stop."""

from __future__ import annotations

import asyncio
import gc
import ipaddress
import json
import os
import re
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from fastapi import HTTPException

from textcat._server.guard import Guard
from textcat._server.messages import Options, parse
from textcat._server.routes import OPEN_PATHS, application
from textcat._server.watch import Watched
from textcat.errors import TextcatError

_TOKEN_VARIABLE = "TEXTCAT_TOKEN"
_SECONDS_TO_FINISH = 10


def serve(
    path: str, encoder: str | None, host: str, port: int, options: dict[str, Any], note: Callable[[str], None]
) -> None:
    """Serve a model's file; ``options`` are those of a request that gives none."""
    try:
        defaults = parse(Options, json.dumps(options).encode())
    except HTTPException as refusal:
        raise TextcatError(refusal.detail) from None
    family, address = _resolve(host, port)
    loopback = ipaddress.ip_address(address[0]).is_loopback
    token = _token(None if loopback else host)
    # Requests make many short-lived objects and next to no cycles, so frequent collections only cost time.
    gc.freeze()
    gc.set_threshold(20_000)
    watched = Watched(path, encoder, note)
    app = Guard(application(watched, defaults, needs_token=bool(token)), loopback, token, OPEN_PATHS, note)
    config = uvicorn.Config(
        app,
        interface="asgi3",
        lifespan="off",
        ws="none",
        # A URL could hold a text.
        access_log=False,
        log_level="warning",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=_SECONDS_TO_FINISH,
    )
    # asyncio turns off Nagle's delay, of 40 ms an answer, only on a socket that names its protocol.
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as listener:
        if os.name == "posix":
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
            listener.listen(config.backlog)
        except OSError as error:
            raise TextcatError(
                f"Cannot listen on {host}, port {port}: {error.strerror}. Choose another --port or --host."
            ) from None
        name = f"[{address[0]}]" if family == socket.AF_INET6 else address[0]
        note(f"Serving {path} at http://{name}:{listener.getsockname()[1]}/ (Ctrl-C stops it).")
        asyncio.run(_run(uvicorn.Server(config), listener, watched))


async def _run(server: uvicorn.Server, listener: socket.socket, watched: Watched) -> None:
    following = asyncio.create_task(watched.follow())
    try:
        await server.serve([listener])
    finally:
        following.cancel()


def _resolve(host: str, port: int) -> tuple[socket.AddressFamily, Any]:
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        raise TextcatError(f"--host is {host!r}, which is neither an address nor a known name.") from None
    family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    return family, address


def _token(public_host: str | None) -> str | None:
    """Return the token in the environment, which a host that other machines can reach must have."""
    token = os.environ.get(_TOKEN_VARIABLE, "").strip()
    if not re.fullmatch("[!-~]*", token):
        raise TextcatError(f"{_TOKEN_VARIABLE} must be ASCII with no spaces, to fit in an HTTP header.")
    if public_host is not None and not token:
        raise TextcatError(
            f"Other machines can reach {public_host}, so the server needs a token. Put a long random secret "
            f"in the environment variable {_TOKEN_VARIABLE}, or leave out --host."
        )
    return token or None
