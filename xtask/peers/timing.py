"""The timing rule that all peers share."""

import time
from collections.abc import Callable


def fastest(work: Callable[[], object]) -> float:
    """The least seconds of five tries, after one that warms caches and compiles."""
    work()
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - start)
    return min(seconds)
