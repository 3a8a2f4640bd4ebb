"""The threads of a call, and its reports of progress."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from ._native import MirateError

if TYPE_CHECKING:
    from ._native import _Work


@contextmanager
def work(options: Mapping[str, Any]) -> Iterator[_Work]:
    """How the native module is to run a job. By default, terminals and notebooks get a status line."""
    threads = options.get("threads")
    if threads is not None and threads < 1:
        raise MirateError("threads must be at least 1")
    progress = options.get("progress")
    if progress is None:
        progress = _is_interactive()
    line = _StatusLine(visible=bool(progress))
    try:
        yield {"threads": threads, "report": progress if callable(progress) else line.show}
    finally:
        line.clear()


class _StatusLine:
    """One line on standard error, which each report overwrites."""

    def __init__(self, *, visible: bool) -> None:
        self._visible = visible
        self._text = ""

    def show(self, stage: str, share: float) -> None:
        text = f"{stage:24} {share:4.0%}"
        if self._visible and stage and text != self._text:
            self._text = text
            print(f"\r{text}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._text:
            blanks = " " * len(self._text)
            print(f"\r{blanks}\r", end="", file=sys.stderr, flush=True)


def _is_interactive() -> bool:
    in_notebook = "ipykernel" in sys.modules
    in_terminal = sys.stderr is not None and sys.stderr.isatty()
    return in_notebook or in_terminal
