"""Launches the dashboard, which is a program beside the library, under a production server."""

import errno
import importlib
import ipaddress
import logging
import os
import socket
import sys
import webbrowser
from pathlib import Path

import waitress

from fitlens import workspace
from fitlens.analysis import Analysis, Source, example, first_look
from fitlens.data import store
from fitlens.data.table import Reading
from fitlens.errors import InputError
from fitlens.export import saved
from fitlens.limits import limit

PACKAGE = Path(__file__).parent
PROGRAM = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent  # in a wheel, or in a checkout
FIRST_PORT = 8050


def serve(analysis: Analysis, host: str, port: int | None, browser: bool) -> None:
    os.environ["FITLENS_START"] = analysis.model_dump_json()
    listener = _listen(host, port)
    address, port = listener.getsockname()[:2]
    if ipaddress.ip_address(address).is_loopback:
        os.environ.setdefault("FITLENS_HOSTS", f"localhost,127.0.0.1,[::1],{host}")
    sys.path.insert(0, str(PROGRAM))
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        importlib.import_module("app").server,
        sockets=[listener],
        threads=8,
        max_request_body_size=(limit("upload_mb") + 1) * store.MB,
        channel_request_lookahead=1,  # so that a request can tell when its browser has gone
    )
    shown = (
        "127.0.0.1" if ipaddress.ip_address(address).is_unspecified else f"[{host}]" if ":" in host else host
    )
    url = f"http://{shown}:{port}/"
    print(f"fitlens is at {url} (Ctrl-C stops it)", flush=True)
    if browser:
        webbrowser.open(url)
    server.run()


def opening(file: Path | None, reading: Reading, formula: str | None) -> Analysis:
    """The analysis that a new tab opens on."""
    analysis = example("duncan") if file is None else _stored(file, reading)
    if formula:
        analysis = analysis.but(formula=formula)
        workspace.scene(analysis)  # a mistake is better reported here than in the browser
    return analysis


def _stored(file: Path, reading: Reading) -> Analysis:
    try:
        with file.open("rb") as stream:
            if file.suffix.lower() == ".fitlens":
                return saved.load(stream, store.local_owner())
            source = Source(
                key=store.put(stream, file.name, store.local_owner()), name=file.name, reading=reading
            )
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error
    return first_look(source, workspace.table(source).data)


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(FIRST_PORT, FIRST_PORT + 50) if port is None else [port]:
        try:
            return socket.create_server((host, candidate), family=family, backlog=1024)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise InputError(f"Cannot listen on {host}, port {candidate}: {error}.") from error
    raise InputError(f"Port {candidate} is in use. Choose another with --port.")
