"""Small data that break other LMNN tools, as (X, y) by name."""

import numpy as np

_rng = np.random.default_rng(5)
POINTS, HALVES, THIRDS = _rng.normal(size=(10, 3)).round(2), np.arange(10) % 2, np.arange(14) % 3
#: The census of honest runs is of these, and draws its trials by their order.
TINY = {
    "three_points": (np.array([[0.0], [1.0], [3.0]]), np.array([0, 0, 1])),
    "on_a_kink": (np.array([[0.0], [0.0], [1.0], [1.0], [2.0]]), np.array([0, 0, 1, 1, 0])),
    "lattice": (_rng.integers(0, 3, size=(12, 2)) * 1.0, np.arange(12) % 2),
    "one_class": (POINTS, 0 * HALVES),
    "no_targets": (POINTS[:3], np.arange(3)),
    "no_impostors": (POINTS + 1000 * HALVES[:, None], HALVES),
    "twins": (np.repeat(POINTS[:5], 2, axis=0), HALVES),
    "all_equal": (np.ones((10, 3)), HALVES),
    "constant_columns": (POINTS * [1, 0, 0] + [0, 7, 0], HALVES),
    "wide": (_rng.normal(size=(5, 7)).round(2), HALVES[:5]),
    "scaled_both_ways": (POINTS * [1e-3, 1, 1e6], HALVES),
}

_rng = np.random.default_rng(0)
GRID, NORMAL = _rng.integers(0, 3, (14, 3)) * 1.0, _rng.normal(size=(14, 3))
#: A textbook loop from M_0 = I cannot be expected to work on these.
EXTREME = {
    "far_from_the_origin": (GRID / 10 + 1e12, THIRDS),
    "tiny": (NORMAL * 1e-70, THIRDS),
    "huge": (NORMAL * 1e70, THIRDS),
    "wildly_uneven_columns": (NORMAL * [1, 1e40, 1e-40], THIRDS),
}
HARD_CASES = {
    **TINY,
    "class_of_exactly_k": (POINTS, (np.arange(10) < 3) * 1),
    "class_of_one": (POINTS, np.append(HALVES[:9], 2)),
    "scaled_by_1e-3": (POINTS * 1e-3, HALVES),
    "scaled_by_1e6": (POINTS * 1e6, HALVES),
    "ties": (GRID, THIRDS),
    "near_ties": (GRID / 10, THIRDS),
    "one_column": (GRID[:, :1], THIRDS),
    "uneven_columns": (NORMAL * [1, 1e3, 1e-1], THIRDS),
    "repeated_columns": (np.column_stack([GRID, GRID[:, 0], np.full(14, 0.1)]), THIRDS),
    **EXTREME,
}
