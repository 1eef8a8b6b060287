"""The rules by which the checker decides that a matrix is PSD, and skips far impostors."""

from ..example import diag, half
from ..kernel.algebra import (
    absolute,
    diagonal,
    equal,
    form,
    inner,
    outer,
    over,
    squared,
    times,
    transpose,
)
from ..kernel.indices import Index, Next
from ..kernel.rules import Fact, cases, psd, reciprocal, square, total, vanishes
from ..kernel.terms import Array, Delta, Every, Psd, Statement, Sum, Table, Term, Var, term
from ..language import I, M, a, b, d, define, h, k, matrix, r, s
from ..lemma import Lemma
from ..tactics import HALF, absurd, claim, divided
from .hinges import hinge_above, hinge_nonnegative, hinge_parts

A, E = matrix("A"), matrix("E")


def _dominant(E: Term) -> Statement:
    """The sum includes the diagonal entry, hence the 2."""
    return Every(r, Sum(s, absolute(E[r, s])) <= 2 * E[r, r])


@claim([_dominant(E)], [Psd(E)], {E: [[2, -1], [-1, 1]]})
def dominance(rows: Fact) -> Fact:
    def along(v: Term) -> Fact:
        e = E[r, s]
        squares = hinge_nonnegative(e) * square(v[r] + v[s]) + hinge_nonnegative(-e) * square(v[r] - v[s])
        off_diagonal = HALF * square(1 - Delta(r, s)) * squares
        on_diagonal = 2 * square(Delta(r, s)) * hinge_above(e) * square(v[r])
        entries = off_diagonal + on_diagonal - hinge_parts(e).scaled(v[r] * v[s])
        return total(r, rows.at(r) * square(v[r]) + total(s, entries))

    return psd(E, along)


columns = Index("q")
scale, R = Var("σ", (d,)), Var("R", (d, columns))
remainder = define("E _0", times(times(diagonal(scale), A), diagonal(scale)) - times(R, transpose(R)))


@claim(
    [Every(r, scale[r] > 0), _dominant(remainder)],
    [Psd(A)],
    {A: [[4, 4], [4, 5]], scale: [half, 1], columns: 1, R: [[1], [2]]},
)
def psd_witness(scales: Fact, rows: Fact) -> Fact:
    (rest,) = dominance(rows, where={E: remainder})

    def along(v: Term) -> Fact:
        w, entry = Array(r, over(v[r], scale[r])), A[r, s] * v[r]
        one_r, one_s = (reciprocal(scale[i], scales.at(i)) for i in (r, s))
        unscaled = one_r.scaled(entry * scale[s] * w[s]) + one_s.scaled(entry * v[s])
        return rest.along(w) + square(times(transpose(R), w)) - total(r, total(s, unscaled))

    return psd(A, along)


PSD_WITNESS = Lemma(
    "psd_witness",
    "A factor with a small remainder proves PSD",
    "If each diagonal entry of E outweighs the rest of its row, vᵀEv is a sum of squares (v_r ± v_s)² with "
    "weights that are not negative. RRᵀ is PSD for any R, and scaling rows and columns alike changes "
    "nothing. So a float Cholesky factor may serve as R, and only the exact remainder counts.",
    (dominance, psd_witness),
    uses=("hinge_weight",),
)

pivot, edge, C = Var("p"), Var("b", (d,)), matrix("C")
bordered = define("A", Table((Table((pivot,), edge),), Array(r, Table((edge[r],), C[r]))))
smaller = pivot * C - outer(edge)
POSITIVE, ZERO = {pivot: 2, edge: [2, 0], C: diag(2, 1)}, {pivot: 0, edge: [0, 0], C: diag(2, 1)}


def _tail(v: Term) -> Term:
    return Array(r, v[Next(r)])


@claim([pivot > 0, Psd(smaller)], [Psd(bordered)], POSITIVE)
def eliminate(positive: Fact, rest: Fact) -> Fact:
    def along(v: Term) -> Fact:
        completed = square(pivot * v[0] + inner(edge, _tail(v))) + rest.along(_tail(v))
        return divided(-form(bordered, v), pivot, positive, completed)

    return psd(bordered, along)


@claim([equal(pivot, 0), equal(edge, 0), Psd(C)], [Psd(bordered)], ZERO)
def skip_zero_row(no_pivot: Fact, no_edge: Fact, rest: Fact) -> Fact:
    def along(v: Term) -> Fact:
        border = no_pivot.scaled(squared(v[0])) + no_edge.inside(lambda x: 2 * v[0] * inner(x, _tail(v)))
        return rest.along(_tail(v)) + border

    return psd(bordered, along)


@claim([Psd(bordered)], [pivot >= 0, Psd(C)], POSITIVE)
def corners(whole: Fact) -> list[Fact]:
    return [whole.along(Table((term(1),), 0 * edge)), psd(C, lambda v: whole.along(Table((term(0),), v)))]


@claim([Psd(bordered), pivot > 0], [Psd(smaller)], POSITIVE)
def nothing_lost(whole: Fact, positive: Fact) -> Fact:
    def along(v: Term) -> Fact:
        return divided(-form(smaller, v), pivot, positive, whole.along(Table((-inner(edge, v),), pivot * v)))

    return psd(smaller, along)


@claim([Psd(bordered), equal(pivot, 0)], [equal(edge, 0)], ZERO)
def zero_row(whole: Fact, no_pivot: Fact) -> Fact:
    size, goal = squared(edge), squared(edge) <= 0

    def otherwise(some: Fact) -> Fact:
        # Along (x, b) the form is 2x‖b‖² + bᵀCb, and this x makes it −1.
        top = form(C, edge) + 1
        x = -HALF * over(top, size)
        minus_one = (
            whole.along(Table((x,), edge)) - no_pivot.scaled(x * x) + reciprocal(size, some).scaled(top)
        )
        return absurd(goal, minus_one)

    return vanishes(edge, cases(size, goal, otherwise, lambda none: none))


PSD_ELIMINATION = Lemma(
    "psd_elimination",
    "Elimination decides whether a matrix is PSD",
    "Complete the square in the first coordinate. With a positive pivot, A is PSD exactly when the smaller "
    "matrix pC − bbᵀ is. A zero pivot needs a zero row, and a negative one settles the matter. Repeating "
    "this decides singular matrices too, where no factor can leave a remainder with room to spare.",
    (eliminate, skip_zero_row, corners, nothing_lost, zero_row),
)

Ref, c, e, v = matrix("Ref"), Var("c"), Var("e"), Var("v", (d,))


@claim(
    [Psd(M - Ref), form(Ref, b[k]) >= 1 + form(M, a[k])],
    [h(M, k) <= 0],
    {k: 0, M: diag(0, 7 * half**2), Ref: diag(0, 1)},
)
def still_far(grown: Fact, far: Fact) -> Fact:
    return grown.along(b[k]) + far


@claim(
    [Psd(M - c * Ref + e * I)],
    [form(M, v) >= c * form(Ref, v) - e * squared(v)],
    {Ref: diag(1, 1), c: 1, e: half, v: [1, 1]},
)
def nearly_as_far(grown: Fact) -> Fact:
    return grown.along(v)


SCREENING = Lemma(
    "screening",
    "A far impostor stays far under a larger metric",
    "If M − Ref is PSD, no distance under M is shorter than under Ref. So one scan of all pairs under Ref "
    "and one PSD test show that most hinges are still off at M, without looking at them.",
    (still_far, nearly_as_far),
)
