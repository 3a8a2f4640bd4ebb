"""The nearest neighbour by scikit-learn's brute-force search.

Arguments: n, references, queries. Prints seconds a query.
"""

import sys

import numpy as np
from sklearn.neighbors import NearestNeighbors  # type: ignore[import-not-found, import-untyped, unused-ignore]
from timing import fastest


def main() -> None:
    size, references, queries = map(int, sys.argv[1:])
    rng = np.random.default_rng(0)
    search = NearestNeighbors(n_neighbors=1, algorithm="brute")
    search.fit(rng.standard_normal((references, size), np.float32))
    patches = rng.standard_normal((queries, size), np.float32)
    print(fastest(lambda: search.kneighbors(patches)) / queries)


if __name__ == "__main__":
    main()
