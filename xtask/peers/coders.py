"""A lossless coder. Arguments: its name, a folder of 8-bit or 16-bit arrays as .npy, and threads.

`images` is JPEG XL at effort 9, `slices` JPEG XL at effort 7 on each slice, and `volumes` Tomoz.
Prints the coder with its version, the bytes of all arrays and the seconds, each on a line.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import imagecodecs  # type: ignore[import-not-found, unused-ignore]
import numpy as np
import tomoz  # type: ignore[import-not-found, unused-ignore]
from numpy.typing import NDArray

Samples = NDArray[np.uint8 | np.uint16]


def jpeg_xl(images: list[Samples], effort: int, threads: int) -> tuple[str, int]:
    def size(image: Samples) -> int:
        return len(imagecodecs.jpegxl_encode(image, lossless=True, effort=effort, numthreads=1))

    with ThreadPoolExecutor(threads) as pool:
        return f"{imagecodecs.jpegxl_version()}, effort {effort}", sum(pool.map(size, images))


def compress(coder: str, arrays: list[Samples], threads: int) -> tuple[str, int]:
    if coder == "images":
        return jpeg_xl(arrays, 9, threads)
    if coder == "slices":
        return jpeg_xl([image for volume in arrays for image in volume], 7, threads)
    return f"Tomoz {tomoz.__version__}", sum(len(tomoz.encode(volume, threads=threads)) for volume in arrays)


def load(path: Path) -> Samples:
    image: NDArray[np.uint16] = np.load(path)
    return image.astype(np.uint8) if image.max() <= 255 else image


def main() -> None:
    arrays = [load(path) for path in Path(sys.argv[2]).glob("*.npy")]
    start = time.perf_counter()
    name, size = compress(sys.argv[1], arrays, int(sys.argv[3]))
    print(name, size, time.perf_counter() - start, sep="\n")


if __name__ == "__main__":
    main()
