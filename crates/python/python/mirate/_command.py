"""The ``mirate`` command that the package installs."""

from __future__ import annotations

import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from typing import NoReturn

from . import _native

_POLL_SECONDS = 0.05


def main() -> int:
    """Carries out the command line of this process, and returns the exit status."""
    signal.signal(signal.SIGINT, _exit_between_writes)
    # Python handles signals on the main thread, and only while that runs Python code.
    with ThreadPoolExecutor(max_workers=1) as worker:
        status = worker.submit(_native.command, sys.argv)
        while not status.done():
            wait([status], _POLL_SECONDS)
        return status.result()


def _exit_between_writes(*_: object) -> NoReturn:
    # A second Ctrl-C would wait for the first for ever.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    _native.stop_writes()
    os._exit(_native.INTERRUPTED)
