"""The bound on G that depends on the data alone."""

from ..kernel.algebra import inner, squared
from ..kernel.rules import Fact, square, total
from ..kernel.terms import Array, Term
from ..language import B, G_with, a, b, g, k, mu, p, r, u, weights
from ..lemma import Lemma
from ..tactics import HALF, claim


def _cauchy_schwarz(v: Term, w: Term) -> Fact:
    """‖v‖²‖w‖² − ⟨v, w⟩² = ‖vwᵀ − wvᵀ‖²/2, which is Lagrange's identity."""
    return HALF * square(Array(r, v[r] * w - w[r] * v))


def _alike(v: Term, w: Term, at_most_one: Fact) -> Fact:
    """‖v‖²‖w‖² ≥ c⟨v, w⟩², from c ≤ 1."""
    return _cauchy_schwarz(v, w) + at_most_one * square(inner(v, w))


def _opposed(v: Term, w: Term, at_least_zero: Fact) -> Fact:
    """‖v‖²‖w‖² ≥ −c⟨v, w⟩², from c ≥ 0."""
    return square(v) * square(w) + at_least_zero * square(inner(v, w))


@claim([mu >= 0, mu <= 1, *weights(g)], [squared(G_with(g)) <= squared(B)])
def gradient_bound(mu_low: Fact, mu_high: Fact, low: Fact, high: Fact) -> Fact:
    q, j = p.fresh(), k.fresh()
    pairs = _cauchy_schwarz(u[p], u[q])
    mixed = _alike(u[p], a[k], high.at(k)) + _opposed(u[p], b[k], low.at(k))
    both_low, both_high = low.at(k) * low.at(j), high.at(k) + low.at(k) * high.at(j)  # 0 ≤ g_k g_j ≤ 1
    triples = (
        _alike(a[k], a[j], both_high) + _alike(b[k], b[j], both_high) + 2 * _opposed(a[k], b[j], both_low)
    )
    return (
        mu_high * mu_high * total(p, total(q, pairs))
        + 2 * mu_low * mu_high * total(p, total(k, mixed))
        + mu_low * mu_low * total(k, total(j, triples))
    )


GRADIENT_BOUND = Lemma(
    "gradient_bound",
    "No G is longer than B_data",
    "G is a sum of matrices ±vvᵀ with weights, and vvᵀ has the norm ‖v‖². B_data adds up those norms as if "
    "every hinge were active and nothing cancelled. To avoid square roots, the proof multiplies out both "
    "squares and compares them term by term with Cauchy–Schwarz. G(M) is the case g = γ.",
    (gradient_bound,),
)
