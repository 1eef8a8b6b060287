"""How far a stored step is from the exact step, from eigenvectors that need not be trusted."""

from fractions import Fraction

from ..example import diag, half, quarter
from ..kernel.algebra import equal, hinge, inner, outer, spectral, squared, transpose
from ..kernel.rules import Fact, cases, evident, psd, square, total
from ..kernel.terms import Array, Psd, Sum, Term, Var
from ..language import I, M, P, U, Z, eps, lam, matrix, r, s
from ..lemma import Lemma
from ..tactics import HALF, claim, divided
from .clipping import psd_product
from .hinges import hinge_nonnegative

Y, N, near_P, near_N = matrix("Y"), matrix("N"), matrix("P′"), matrix("N′")
X, X2, e, c, x, x2 = matrix("X"), matrix("X′"), Var("e"), Var("c"), Var("x"), Var("x′")
eighth = Fraction(1, 8)


def _product_at_most(A: Term, a: Term, B: Term, b: Term, ab_low: Fact, A_short: Fact, B_short: Fact) -> Fact:
    """⟨A, B⟩ ≤ ab, from ab ≥ 0, ‖A‖² ≤ a² and ‖B‖² ≤ b². This is Cauchy–Schwarz, without roots."""
    product = inner(A, B)
    lagrange = HALF * square(Array(r, Array(s, A[r, s] * B - B[r, s] * A)))
    squares = lagrange + A_short * square(B) + square(a) * B_short  # (ab + ⟨A, B⟩)(ab − ⟨A, B⟩) ≥ 0
    return cases(
        product,
        product <= a * b,
        lambda up: divided(product - a * b, a * b + product, ab_low + up, squares),
        lambda down: ab_low + down,
    )


@claim(
    [x >= 0, x2 >= 0, squared(X) <= squared(x), squared(X2) <= squared(x2)],
    [squared(X + X2) <= squared(x + x2)],
    {X: diag(eighth, 0), X2: diag(0, quarter), x: eighth, x2: quarter},
)
def triangle(x_low: Fact, x2_low: Fact, short: Fact, short2: Fact) -> Fact:
    return short + short2 + 2 * _product_at_most(X, x, X2, x2, x_low * x2_low, short, short2)


@claim(
    [
        *(Psd(P), Psd(P - Y), equal(inner(P, P - Y), 0), Psd(near_P), Psd(near_N)),
        *(e >= 0, c >= 0, squared(Y - near_P + near_N) <= squared(e), inner(near_P, near_N) <= squared(c)),
    ],
    [squared(near_P - P) <= squared(e + c)],
    {
        Y: diag(-half, 7 * quarter),
        near_P: diag(eighth, 7 * quarter),
        near_N: diag(half, 0),
        e: eighth,
        c: quarter,
    },
)
def near_projection(*hypotheses: Fact) -> Fact:
    P_psd, N_psd, perpendicular, near_P_psd, near_N_psd, e_low, c_low, residual, overlap = hypotheses
    D, E = near_P - P, Y - near_P + near_N
    (one,) = psd_product(P_psd, near_N_psd, where={M: P, Z: near_N})
    (other,) = psd_product(near_P_psd, N_psd, where={M: near_P, Z: P - Y})
    # ⟨D, D + E⟩ ≤ c². Completing the square puts D within c + e/2 of −E/2.
    centred = overlap + one + other - perpendicular + quarter * residual + e_low * c_low
    parts = {X: D + half * E, x: c + half * e, X2: -half * E, x2: half * e}
    return triangle(c_low + half * e_low, half * e_low, centred, quarter * residual, where=parts)[0]


kept, added = spectral(U, hinge(lam)), spectral(U, hinge(-lam))
columns = transpose(U)
overlaps = Sum(r, Sum(s, hinge(lam[r]) * hinge(-lam[s]) * squared(inner(columns[r], columns[s]))))


@claim([], [Psd(kept), Psd(added), equal(inner(kept, added), overlaps)], {U: [[1, eighth], [0, 1]]})
def any_witness() -> list[Fact]:
    def form_of(values: Term, v: Term) -> Fact:
        return total(r, hinge_nonnegative(values[r]) * square(inner(columns[r], v)))

    return [
        psd(kept, lambda v: form_of(lam, v)),
        psd(added, lambda v: form_of(-lam, v)),
        evident(equal(inner(kept, added), overlaps)),
    ]


@claim(
    [Psd(near_N), eps >= 0, squared(N - near_N) <= squared(eps)],
    [Psd(N + eps * I)],
    {N: diag(half, -eighth), near_N: diag(half, 0), eps: eighth},
)
def shift(near_N_psd: Fact, eps_low: Fact, close: Fact) -> Fact:
    def along(v: Term) -> Fact:
        same = evident(squared(outer(v)) <= squared(squared(v)))
        small = _product_at_most(near_N - N, eps, outer(v), squared(v), eps_low * square(v), close, same)
        return near_N_psd.along(v) + small

    return psd(N + eps * I, along)


STEP_DISTANCE = Lemma(
    "step_distance",
    "Rough eigenvectors show how far off a step is",
    "P is the clipped Y, which nobody computes exactly. Take U and λ from any eigenvalue routine, and let P′ "
    "= U diag([λ]₊) Uᵀ and N′ = U diag([−λ]₊) Uᵀ. Both are PSD by their form, even if U is not orthogonal. "
    "If P′ − N′ is within e of Y, and ⟨P′, N′⟩ is at most c², then P′ is within e + c of P. The reason is "
    "that ⟨P′ − P, N′ − N⟩ is at most ⟨P′, N′⟩, where N = P − Y. By the triangle inequality, a stored "
    "iterate's distance from P is then known to within e + c. The check `update` asks that this distance be "
    "within the tolerance, and at most 1% of the longest exact move so far. The same N′ gives the shift ε "
    "that `descent` needs.",
    (triangle, near_projection, any_witness, shift),
    uses=("hinge_weight", "psd_product"),
)
