"""The Python package's calls at quick effort. Argument: a folder of images. Prints the seconds of each."""

import sys
import time
from collections.abc import Callable
from typing import TypeVar

import mirate

Result = TypeVar("Result")


def timed(work: Callable[[], Result]) -> Result:
    start = time.perf_counter()
    result = work()
    print(time.perf_counter() - start)
    return result


def main() -> None:
    folder = sys.argv[1]
    arrays = mirate.read(folder)
    timed(lambda: mirate.estimate(folder, effort="quick"))
    timed(lambda: mirate.estimate(arrays, effort="quick"))
    timed(lambda: mirate.compare(folder, folder, effort="quick"))
    model = timed(lambda: mirate.fit(folder, effort="quick"))
    timed(lambda: model.score(folder))
    timed(lambda: model.sample(1024, 1024))


if __name__ == "__main__":
    main()
