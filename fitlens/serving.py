"""Launches the dashboard, which is a program beside the library, under a production server."""

import errno
import gc
import importlib
import ipaddress
import logging
import os
import re
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import ModuleType

import waitress

from fitlens import workers, workspace
from fitlens.analysis import Analysis, Source, example
from fitlens.data import store
from fitlens.data.table import Reading
from fitlens.errors import InputError
from fitlens.export import saved
from fitlens.limits import limit
from fitlens.opening import first_look
from fitlens.plots import PANELS, SIX
from fitlens.turns import take_turns

PACKAGE = Path(__file__).parent
PROGRAM = PACKAGE / "web" if (PACKAGE / "web").is_dir() else PACKAGE.parent  # in a wheel, or in a checkout
FIRST_PORT = 8050
THREADS = 64  # long jobs hold theirs, even once abandoned, and must leave some for everyone else
CONNECTIONS = 500  # a browser keeps up to six open; Windows can watch 512


def serve(analysis: Analysis, host: str, port: int | None, browser: bool, processes: int = 1) -> None:
    """Serve until stopped. Every other setting is in the environment, which the workers inherit."""
    path, listener = prefix(), _listen(host, port)
    bound, port = listener.getsockname()[:2]
    address, name = ipaddress.ip_address(bound), f"[{host}]" if ":" in host else host
    os.environ["FITLENS_START"] = analysis.model_dump_json()
    if address.is_loopback:
        os.environ["FITLENS_HOSTS"] = f"{name},{os.environ.get('FITLENS_HOSTS', '')}"
    if address.is_unspecified:
        name = "[::1]" if address.version == 6 else "127.0.0.1"
    url = f"http://{name}:{port}{path}"

    def announce() -> None:
        print(f"fitlens is at {url} (Ctrl-C stops it)", flush=True)
        if not address.is_loopback and not os.environ.get("FITLENS_PASSWORD"):
            print(
                f"Anyone who can reach this machine on port {port} can use it and upload files. "
                "Set FITLENS_PASSWORD to ask for a password.",
                flush=True,
            )
        if browser:  # a text browser would not return
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    workers.run(partial(_work, listener), processes, announce)


def prefix() -> str:
    """The path that browsers see the dashboard under, with a slash at each end."""
    given = os.environ.get("FITLENS_PREFIX", "")
    parts = [part for part in given.split("/") if part]
    if not all(re.fullmatch(r"[\w~-][\w.~-]*", part, re.ASCII) for part in parts):
        raise InputError(f"The prefix {given} must be a plain path, such as /stats/.")
    if parts in (["api"], ["assets"], ["health"]):
        raise InputError(f"fitlens uses {given} itself. Choose another prefix.")
    return "/".join(["", *parts, ""])


@contextmanager
def loading_meanwhile() -> Iterator[None]:
    """Import the dashboard's screens while a file is read, which Arrow does without the interpreter."""
    take_turns()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(_from_program, "components.shell")
        yield


def _from_program(module: str) -> ModuleType:
    if str(PROGRAM) not in sys.path[:1]:
        sys.path.insert(0, str(PROGRAM))
    return importlib.import_module(module)


def _work(listener: socket.socket, ready: workers.Ready) -> None:
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server = waitress.create_server(
        _from_program("app").server,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        channel_timeout=30,  # for idle connections, which count towards that limit
        cleanup_interval=10,
        asyncore_use_poll=True,
        recv_bytes=256 << 10,  # each read waits its turn for the interpreter
        max_request_body_size=(limit("upload_mb") + 1) * store.MB,
        channel_request_lookahead=1,  # so that a request can tell when its browser has gone
    )
    ready()
    threading.Thread(target=_warm, daemon=True).start()
    server.run()


def _warm() -> None:
    """Prepare the first panels and findings while the browser is still loading the page."""
    with suppress(InputError):
        scene = workspace.scene(Analysis.model_validate_json(os.environ["FITLENS_START"]))
        for panel in (PANELS[name] for name in SIX):
            panel.points(scene, panel.settle(scene, {}))
    for module in ("scipy.stats", "scipy.optimize", "scipy.fft", "statsmodels.robust.norms"):
        importlib.import_module(module)
    gc.collect()
    gc.freeze()  # or each full collection would stop every request to walk through all those modules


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
