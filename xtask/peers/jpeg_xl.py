"""Lossless JPEG XL at effort 9. Arguments: a folder of 8-bit or 16-bit images as .npy, and threads.

Prints the version of libjxl, the bytes of all images and the seconds, each on a line.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs  # type: ignore[import-not-found, unused-ignore]
import numpy as np
from numpy.typing import NDArray


def compressed_size(image: NDArray[np.uint8 | np.uint16]) -> int:
    return len(imagecodecs.jpegxl_encode(image, lossless=True, effort=9, numthreads=1))


def load(path: Path) -> NDArray[np.uint8 | np.uint16]:
    image: NDArray[np.uint16] = np.load(path)
    return image.astype(np.uint8) if image.max() <= 255 else image


def main() -> None:
    images = [load(path) for path in Path(sys.argv[1]).glob("*.npy")]
    threads = int(sys.argv[2])
    print(imagecodecs.jpegxl_version())
    start = time.perf_counter()
    with ThreadPoolExecutor(threads) as pool:
        print(sum(pool.map(compressed_size, images)))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
