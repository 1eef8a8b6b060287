"""One run that is small enough to follow by hand. It shows that each lemma's hypotheses can be met."""

from fractions import Fraction
from typing import Any

from .language import K, M, Ms, P, T, U, Us, Z, a, b, best, d, eps, eta, etas, g, lam, lams, m, mu, u, z

STORY = (
    "The example has three points in the plane. (0, 0) and (1, 0) share a label, and the second is the "
    "target of the first. (0, 1) has another label. So there is one pair and one triple, with "
    "u = a = (−1, 0) and b = (0, −1), and at μ = 1/2 the objective is "
    "F(M) = M₁₁/2 + [1 + M₁₁ − M₂₂]₊/2. Its minimum is 0, at Z = diag(0, 1). The run starts at the "
    "identity and takes two steps, of sizes 1/2 and 1. Lemmas about one step show the second, which clips."
)

half, quarter = Fraction(1, 2), Fraction(1, 4)


def diag(x: Fraction | int, y: Fraction | int) -> list[list[Fraction | int]]:
    return [[x, 0], [0, y]]


_ITERATES = [diag(1, 1), diag(half, 5 * quarter), diag(0, 7 * quarter)]
_EIGENVALUES = [[half, 5 * quarter], [-half, 7 * quarter]]

EXAMPLE: dict[Any, Any] = {
    **{d: 2, m: 1, K: 1, u: [[-1, 0]], a: [[-1, 0]], b: [[0, -1]], mu: half, Z: diag(0, 1)},
    **{T: 2, etas: [half, 1], Ms: _ITERATES, Us: [diag(1, 1)] * 2, lams: _EIGENVALUES, best: 1},
    **{eta: 1, M: _ITERATES[1], P: _ITERATES[2], U: diag(1, 1), lam: _EIGENVALUES[1]},
    **{g: [1], eps: 0, z: quarter},
}
