"""Working sets of hinges, and the blocked scan that finds them."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from .arrays import Floats, Indices, squares

BLOCK = 1 << 19  #: numbers in one block of a scan
GATHER = 1 << 15  #: numbers in one block of row differences, which should stay in cache


def distances(Y: Floats, i: Indices, j: Indices) -> Floats:
    """Squared distances between the rows Y[i] and Y[j]."""
    result = np.empty(len(i))
    step = max(GATHER // max(Y.shape[1], 1), 1)
    for start in range(0, len(i), step):
        block = slice(start, start + step)
        differences = Y.take(i[block], axis=0)
        differences -= Y.take(j[block], axis=0)
        result[block] = squares(differences)
    return result


class Scene:
    """Points with their labels, groups and targets. A hinge is named by the key t·n + l, for target t."""

    def __init__(self, points: Floats, labels: Indices, groups: Indices, targets: Indices) -> None:
        self.points, self.labels, self.groups = points, labels, groups
        self.n, self.r = points.shape
        self.i, self.j = np.ascontiguousarray(targets[np.lexsort(targets.T[::-1])].T)
        self.counts = np.bincount(self.i, minlength=self.n)
        self.starts = np.cumsum(self.counts) - self.counts
        self.anchors = np.flatnonzero(self.counts)
        differences = points[self.i] - points[self.j]
        self.S: Floats = differences.T @ differences

    def triples(self, keys: Indices) -> Indices:
        t, l = np.divmod(keys, self.n)
        return np.column_stack([self.i[t], self.j[t], l])

    def near(self, Y: Floats, reach: float, rows: Indices, columns: Indices) -> Iterator[Indices]:
        """Blocks of keys, for i in `rows` and l in `columns` within 1 + reach times the margin in Y."""
        radius = (1 + reach) * (1 + distances(Y, self.i, self.j))
        widest = np.zeros(self.n)
        np.maximum.at(widest, self.i, radius)
        # Shrinking the lengths covers the cancellation in |a|² + |b|² − 2 a·b, far from the origin.
        lengths = squares(Y) * (1 - 1e-14)
        right = np.vstack([-2 * Y[columns].T, lengths[columns], np.ones(len(columns))])
        step = max(BLOCK // max(len(columns), 1), 16)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            excess = np.column_stack([Y[block], np.ones(len(block)), lengths[block] - widest[block]]) @ right
            inside = np.flatnonzero(excess < 0)
            i, l = block[inside // len(columns)], columns[inside % len(columns)]
            keep = (self.labels[i] != self.labels[l]) & (self.groups[i] == self.groups[l])
            i, l = i[keep], l[keep]
            distance = excess.ravel()[inside[keep]] + widest[i]
            for slot in range(self.counts[block].max()):
                t = np.minimum(self.starts[i] + slot, len(radius) - 1)
                yield (t * self.n + l)[(slot < self.counts[i]) & (distance < radius[t])]

    def count(self, L: Floats, reach: float) -> float:
        """About how many hinges `scan` would find, from a sample of the rows."""
        sample = self.anchors[:: max(len(self.anchors) // 128, 1)]
        found = sum(map(len, self.near(self.points @ L.T, reach, sample, np.arange(self.n))))
        return found * len(self.anchors) / len(sample)

    def scan(self, L: Floats, reach: float, stride: int, limit: int) -> Indices | None:
        """Keys of the hinges near or past their margin under LᵀL, or None if there are over `limit`.

        With a stride s, only the pairs (i, l) in the same one of s fixed random parts are looked at.
        """
        Y = self.points @ L.T
        parts = np.random.default_rng(0).permutation(self.n) % stride
        found, total = [np.empty(0, dtype=np.int64)], 0
        for part in range(min(stride, self.n)):
            rows = self.anchors[parts[self.anchors] == part]
            for keys in self.near(Y, reach, rows, np.flatnonzero(parts == part)):
                found.append(keys)
                if (total := total + len(keys)) > limit:
                    return None
        return np.sort(np.concatenate(found))


class Hinges:
    """A sorted set of hinges, evaluated through its distinct pairs of rows."""

    def __init__(self, scene: Scene, keys: Indices) -> None:
        self.scene, self.keys = scene, keys
        n = scene.n
        t, l = np.divmod(keys, n)
        first, second = np.concatenate([scene.i, scene.i[t]]), np.concatenate([scene.j, l])
        codes = np.minimum(first, second) * n + np.maximum(first, second)
        codes, place = np.unique(codes, return_inverse=True)
        self._first, self._second = np.divmod(codes, n)
        self._target, self._impostor = place[t], place[len(scene.i) :]
        self._graph = csr_array(
            (np.zeros(len(codes)), self._second, np.searchsorted(self._first, np.arange(n + 1))), shape=(n, n)
        )
        self._transpose = self._graph.T  # shares its numbers with the graph

    def __len__(self) -> int:
        return len(self.keys)

    def sides(self, Y: Floats) -> tuple[Floats, Floats]:
        """Each hinge's margin 1 + |y_i − y_j|² and distance |y_i − y_l|². Their difference is h."""
        pairs = distances(Y, self._first, self._second)
        return 1 + pairs[self._target], pairs[self._impostor]

    def _pair_weights(self, weights: Floats) -> Floats:
        size = len(self._first)
        signed = np.bincount(self._target, weights, size) - np.bincount(self._impostor, weights, size)
        return np.asarray(signed, dtype=np.float64)

    def laplacian(self, weights: Floats, Y: Floats) -> Floats:
        """K Y, for the graph Laplacian K with Xᵀ K X = Σ weight_k A_k."""
        self._graph.data[:] = self._transpose.data[:] = signed = self._pair_weights(weights)
        degrees = np.bincount(self._first, signed, len(Y)) + np.bincount(self._second, signed, len(Y))
        product: Floats = degrees[:, None] * Y - self._graph @ Y - self._transpose @ Y
        return product

    def matrix(self, weights: Floats) -> tuple[Floats, float]:
        """Σ weight_k A_k from the differences themselves, and the summed size of its terms."""
        signed, points = self._pair_weights(weights), self.scene.points
        used = np.flatnonzero(signed)
        total, size = np.zeros((self.scene.r, self.scene.r)), 0.0
        for start in range(0, len(used), 2048):
            block = used[start : start + 2048]
            differences = points[self._first[block]] - points[self._second[block]]
            total += differences.T @ (signed[block, None] * differences)
            size += float(np.abs(signed[block]) @ squares(differences))
        return (total + total.T) / 2, size
