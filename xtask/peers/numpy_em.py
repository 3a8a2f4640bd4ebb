"""One EM pass of a GSM in NumPy. Arguments: patches, n, K. Prints seconds."""

import sys

import numpy as np
from numpy.typing import NDArray
from timing import fastest

Floats = NDArray[np.float32]


def em_pass(blocks: list[Floats], whitener: Floats, scales: Floats) -> tuple[object, ...]:
    """Patches are columns, so that each elementwise step runs along contiguous rows."""
    size = len(whitener)
    offsets = (-0.5 * size * np.log(scales))[:, None]
    slopes = (-0.5 / scales)[:, None]
    value = 0.0
    covariance = np.zeros((size, size))
    counts = np.zeros(len(scales))
    distances = np.zeros(len(scales))
    for x in blocks:
        z = whitener @ x
        distance = np.einsum("ij,ij->j", z, z)
        posterior = slopes * distance
        posterior += offsets
        peak = posterior.max(axis=0)
        posterior -= peak
        # Subnormal results would slow every later step.
        np.exp(np.maximum(posterior, -40, out=posterior), out=posterior)
        total = posterior.sum(axis=0)
        posterior /= total
        value += float((np.log(total) + peak).sum())
        counts += posterior.sum(axis=1)
        distances += posterior @ distance
        # A matrix times its own transpose goes to BLAS's symmetric update, at half the cost.
        np.multiply(x, np.sqrt((1 / scales) @ posterior), out=z)
        covariance += z @ z.T
    return value, covariance, counts, distances


def main() -> None:
    patches, size, components = map(int, sys.argv[1:])
    rng = np.random.default_rng(0)
    whitener = np.tril(rng.normal(0, size**-0.5, (size, size))).astype(np.float32)
    scales = np.geomspace(0.01, 10, components, dtype=np.float32)

    def seconds(rows: int) -> float:
        blocks = [rng.standard_normal((size, rows), np.float32) for _ in range(patches // rows)]
        return fastest(lambda: em_pass(blocks, whitener, scales))

    print(min(seconds(2000), seconds(8000)))


if __name__ == "__main__":
    main()
