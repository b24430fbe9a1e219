"""Deterministic clustering of vectors (k-means) and of a graph's nodes (modularity)."""

import numpy as np

from assoclab.core.array_types import FloatArray, Int64Array
from assoclab.core.progress import Progress

_MAX_ITERATIONS = 30
_RESTART_COUNT = 4


def fit_centroids(vectors: FloatArray, max_count: int, progress: Progress) -> FloatArray:
    """Return at most `max_count` k-means centroids of the rows of `vectors`.

    Lloyd's algorithm (1982) runs from several k-means++ initializations (Arthur and Vassilvitskii, 2007)
    with a fixed seed. The centroids with the smallest sum of squared errors are returned.
    """
    rng = np.random.default_rng(0)
    candidates = [
        _refine_centroids(vectors, _initialize_centroids(vectors, max_count, rng), progress)
        for _ in range(_RESTART_COUNT)
    ]
    errors = [
        np.square(vectors - centroids[assign_centroids(vectors, centroids)]).sum() for centroids in candidates
    ]
    return candidates[np.argmin(errors)]


def assign_centroids(vectors: FloatArray, centroids: FloatArray) -> Int64Array:
    """Return, for each row of `vectors`, the index of the nearest row of `centroids`."""
    # einsum, unlike `@`, starts no BLAS threads. Those are over 10 times slower here when the CPU is busy.
    distances: FloatArray = np.square(centroids).sum(axis=1) - 2 * np.einsum("vd,cd->vc", vectors, centroids)
    return distances.argmin(axis=1)


def _initialize_centroids(vectors: FloatArray, max_count: int, rng: np.random.Generator) -> FloatArray:
    """Return at most `max_count` distinct rows of `vectors`, sampled in proportion to squared distance."""
    indices: list[int] = []
    weights = np.ones(len(vectors))
    while len(indices) < max_count and weights.any():
        indices.append(int(rng.choice(len(vectors), p=weights / weights.sum())))
        distances = np.square(vectors - vectors[indices[-1]]).sum(axis=1)
        weights = np.minimum(weights, distances) if len(indices) > 1 else distances
    return vectors[indices]


def _refine_centroids(vectors: FloatArray, centroids: FloatArray, progress: Progress) -> FloatArray:
    """Return `centroids` after Lloyd's iterations. A centroid that loses all its vectors is dropped."""
    for _ in range(_MAX_ITERATIONS):
        progress.raise_if_cancelled()
        labels = assign_centroids(vectors, centroids)
        counts = np.bincount(labels)
        sums = np.column_stack([np.bincount(labels, coordinates) for coordinates in vectors.T])
        previous, centroids = centroids, sums[counts > 0] / counts[counts > 0, None]
        if np.array_equal(previous, centroids):
            break
    return centroids


def find_communities(weights: FloatArray) -> list[list[int]]:
    """Return a partition of the nodes of the graph whose symmetric adjacency matrix is `weights`.

    The two communities whose union most increases the modularity are merged, until no union increases it
    (Newman, "Fast algorithm for detecting community structure in networks", 2004).
    """
    communities = [[node] for node in range(len(weights))]
    if not weights.any():
        return communities
    fractions = weights / weights.sum()
    while len(communities) > 1:
        degrees = fractions.sum(axis=1)
        gains = np.triu(fractions - np.outer(degrees, degrees), 1)
        target, source = divmod(int(gains.argmax()), len(gains))
        if gains[target, source] <= 0:
            break
        fractions[target] += fractions[source]
        fractions[:, target] += fractions[:, source]
        fractions = np.delete(np.delete(fractions, source, axis=0), source, axis=1)
        communities[target] += communities.pop(source)
    return communities
