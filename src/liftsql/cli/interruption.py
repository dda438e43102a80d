"""Ctrl-C that stops a query at once."""

import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from duckdb import DuckDBPyConnection


@contextmanager
def interruptible(con: DuckDBPyConnection) -> Iterator[None]:
    """Python sees a signal only in its main thread, which may be deep in a long scan. So another thread listens."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    heard, told = socket.socketpair()

    def listen() -> None:
        while number := heard.recv(1):
            if number[0] == signal.SIGINT:
                con.interrupt()

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    told.setblocking(False)
    previous = signal.set_wakeup_fd(told.fileno())
    try:
        yield
    finally:
        signal.set_wakeup_fd(previous)
        told.close()
        listener.join()
        heard.close()
