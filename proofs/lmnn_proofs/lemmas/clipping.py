"""The PSD matrices, and the eigenvalue clipping that leads back to them."""

from ..kernel.algebra import (
    diagonal,
    equal,
    form,
    hinge,
    inner,
    outer,
    spectral,
    squared,
    times,
    trace,
    transpose,
)
from ..kernel.rules import (
    SPECTRAL_THEOREM,
    Fact,
    cases,
    diagonalise,
    hinge_off,
    hinge_on,
    psd,
    reciprocal,
    square,
    total,
    vanishes,
)
from ..kernel.terms import Every, Psd, Sum, Term
from ..language import RUN, I, M, Ms, P, U, Z, define, eps, lam, orthogonal, r, s, t
from ..lemma import Lemma
from ..tactics import claim, inverse_positive
from .hinges import hinge_above, hinge_nonnegative, total_step_positive

Y, clipped = define("Y", spectral(U, lam)), define("Y _+", spectral(U, hinge(lam)))
column = transpose(U)[r]


def _kept(Z_psd: Fact) -> Fact:
    """⟨Y₊, Z⟩ ≥ 0."""
    return total(r, hinge_nonnegative(lam[r]) * Z_psd.along(column))


def _removed(Z_psd: Fact) -> Fact:
    """⟨Y₊ − Y, Z⟩ ≥ 0."""
    return total(r, hinge_above(lam[r]) * Z_psd.along(column))


@claim([], [Psd(clipped), Psd(clipped - Y)])
def both_psd() -> list[Fact]:
    return [
        psd(clipped, lambda v: total(r, hinge_nonnegative(lam[r]) * square(inner(column, v)))),
        psd(clipped - Y, lambda v: total(r, hinge_above(lam[r]) * square(inner(column, v)))),
    ]


@claim([orthogonal(U)], [equal(times(clipped, clipped - Y), 0)])
def complementary(unit: Fact) -> Fact:
    kept, removed = times(U, diagonal(hinge(lam))), times(diagonal(hinge(lam) - lam), transpose(U))
    return unit.inside(lambda E: times(times(kept, E), removed)) + total(
        r, _one_part_is_zero(lam[r]).inside(lambda product: product * outer(column))
    )


def _one_part_is_zero(x: Term) -> Fact:
    """[x]₊([x]₊ − x) = 0."""
    goal = equal(hinge(x) * (hinge(x) - x), 0)
    return cases(
        x,
        goal,
        lambda up: hinge_on(x, up)[0].scaled(hinge(x)),
        lambda down: hinge_off(x, down)[0].scaled(hinge(x) - x),
    )


@claim([orthogonal(U), Psd(P), Psd(P - Y), equal(times(P, P - Y), 0)], [equal(P, clipped)])
def only_clipping(unit: Fact, P_psd: Fact, N_psd: Fact, product: Fact) -> Fact:
    zeros = product.inside(trace) + complementary(unit)[0].inside(trace)
    return vanishes(P - clipped, _kept(N_psd) + _removed(P_psd) - zeros)


UPDATE = Lemma(
    "update",
    "Clipping can be recognised without eigenvectors",
    "Clipping splits Y into a PSD part Y₊ that it keeps and a PSD part Y₊ − Y that it adds. They live on "
    "different eigenvectors, so their product is 0. No other matrix P has these three properties: "
    "‖P − Y₊‖² works out to minus two inner products of PSD matrices. So multiplying shows that a step "
    "is exact. A step in floats seldom is, and `step_distance` measures by how much it misses.",
    (both_psd, complementary, only_clipping),
    uses=("hinge_weight",),
)


@claim([orthogonal(U), Psd(Z)], [squared(clipped - Z) + squared(Y - clipped) <= squared(Y - Z)])
def projection(unit: Fact, Z_psd: Fact) -> Fact:
    return 2 * (_removed(Z_psd) - complementary(unit)[0].inside(trace))


PROJECTION = Lemma(
    "projection",
    "Clipping moves closer to every PSD matrix",
    "The difference of the two sides is 2⟨Y₊ − Y, Z⟩: the clipped amounts, each times vᵀZv for its "
    "eigenvector v, and none of that is negative. Drop the second term, and clipping never leads away from "
    "Z. Drop the first, and Y₊ is the PSD matrix nearest to Y. No limit is taken and nothing is chosen.",
    (projection,),
    uses=("hinge_weight", "update"),
)


@claim(RUN.steps, [RUN.A > 0])
def some_way(some: Fact, sizes: Fact) -> Fact:
    return total_step_positive(some, sizes)


@claim([*RUN.steps, Every(t, Psd(Ms[t] + eps * I))], [Psd(RUN.average + eps * I)])
def average_psd(some: Fact, sizes: Fact, each: Fact) -> Fact:
    (A_positive,) = some_way(some, sizes)

    def along(v: Term) -> Fact:
        mean = inverse_positive(RUN.A, A_positive) * total(t, sizes.at(t) * each.at(t).along(v))
        return mean - reciprocal(RUN.A, A_positive).scaled(eps * squared(v))

    return psd(RUN.average + eps * I, along)


PSD = Lemma(
    "psd",
    "An average of PSD matrices is PSD",
    "vᵀM_avg v is a weighted mean of the numbers vᵀM_t v. If a float run's iterates are PSD only after "
    "adding εI, the same ε serves for their average. For an exact run, ε = 0.",
    (some_way, average_psd),
)


@claim([Psd(M), Psd(Z)], [inner(M, Z) >= 0])
def psd_product(M_psd: Fact, Z_psd: Fact) -> Fact:
    def proof(V: Term, values: Term, unit: Fact, split: Fact) -> Fact:
        v = transpose(V)[r]
        by_entries = unit.inside(lambda E: Sum(s, values[s] * E[r, s] * E[r, s]))
        eigenvalue = M_psd.along(v) - split.inside(lambda X: form(X, v)) - by_entries  # λ_r = vᵀMv ≥ 0
        return total(r, eigenvalue * Z_psd.along(v)) + split.inside(lambda X: inner(X, Z))

    return diagonalise(M, inner(M, Z) >= 0, proof)


PSD_PRODUCT = Lemma(
    "psd_product",
    "PSD matrices have no negative inner product",
    "Write M as a sum of λ·vvᵀ over its eigenvectors. Each λ equals vᵀMv, which is not negative, and "
    "⟨vvᵀ, Z⟩ = vᵀZv is not negative either.",
    (psd_product,),
    trusts=(SPECTRAL_THEOREM,),
)
