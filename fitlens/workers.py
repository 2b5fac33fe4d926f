"""Keeps several processes running, in ways that Windows has too: no fork, and no signal between them."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from fitlens.errors import InputError

Ready = Callable[[], None]
Work = Callable[[Ready], None]  # calls its argument once it is ready, and never returns
SPAWN = multiprocessing.get_context("spawn")
PAUSE = 0.5  # seconds


def run(work: Work, count: int, ready: Ready) -> None:
    """Do `work` in `count` processes until Ctrl-C or SIGTERM. One process means this one."""
    if count == 1:
        _when_stopped(os._exit)  # nothing needs saving, and a thread in mid-fit would delay a tidy exit
        work(ready)
        return
    _when_stopped(sys.exit)
    try:
        _supervise(work, count, ready)
    finally:
        _when_stopped(lambda status: None)
        workers = multiprocessing.active_children()
        for worker in workers:
            worker.kill()
        for worker in workers:
            worker.join()


def _when_stopped(leave: Callable[[int], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: leave(0))


def _supervise(work: Work, count: int, ready: Ready) -> None:
    inbox, outbox = SPAWN.Pipe(duplex=False)
    workers = [_start(work, outbox) for _ in range(count)]
    for _ in workers:
        while not inbox.poll(PAUSE):
            if not all(worker.is_alive() for worker in workers):
                raise InputError("A worker could not start.")
        inbox.recv_bytes()
    ready()
    while True:
        wait([worker.sentinel for worker in workers], PAUSE)
        for k, worker in enumerate(workers):
            if not worker.is_alive():
                time.sleep(PAUSE)  # a worker that always fails must not spin, and our own signal may be due
                print(
                    f"fitlens: a worker ended (status {worker.exitcode}); starting another.", file=sys.stderr
                )
                workers[k] = _start(work, None)


def _start(work: Work, outbox: Connection | None) -> BaseProcess:
    # Ctrl-C reaches every process. One that inherits this ignores it even while it is still importing.
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        worker = SPAWN.Process(target=_worker, args=(work, outbox))
        worker.start()
    finally:
        signal.signal(signal.SIGINT, handler)
    return worker


def _worker(work: Work, outbox: Connection | None) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not inherit it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    work(lambda: outbox.send_bytes(b"ready") if outbox else None)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
