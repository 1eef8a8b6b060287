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
from ..kernel.rules import Fact, cases, every, psd, reciprocal, square, total, vanishes
from ..kernel.terms import Array, Delta, Every, Psd, Statement, Sum, Table, Term, Var, term
from ..language import RUN, I, M, Ms, a, b, d, define, h, k, matrix, r, s, t
from ..lemma import Lemma
from ..tactics import HALF, absurd, claim, divided, inverse_positive, positive
from .hinges import hinge_above, hinge_nonnegative, hinge_parts, total_step_positive

A, E, columns = matrix("A"), matrix("E"), Index("q")
scale, R = Var("σ", (d,)), Var("R", (d, columns))
SCALES = Every(r, scale[r] > 0)
FACTORED = {A: [[4, 4], [4, 5]], scale: [half, 1], columns: 1, R: [[1], [2]]}


def _dominant(E: Term) -> Statement:
    """The sum includes the diagonal entry, hence the 2."""
    return Every(r, Sum(s, absolute(E[r, s]) * scale[s]) <= 2 * E[r, r] * scale[r])


def _unscaled(X: Term, v: Term, scales: Fact) -> tuple[Term, Fact]:
    """w = v/σ, and the equation Σ X_rs σ_r w_r σ_s w_s = vᵀXv."""
    w, entry = Array(r, over(v[r], scale[r])), X[r, s] * v[r]
    one_r, one_s = (reciprocal(scale[i], scales.at(i)) for i in (r, s))
    return w, total(r, total(s, one_r.scaled(entry * scale[s] * w[s]) + one_s.scaled(entry * v[s])))


@claim([SCALES, _dominant(E)], [Psd(E)], {E: [[2, -1], [-1, 1]], scale: [half, 1]})
def dominance(scales: Fact, rows: Fact) -> Fact:
    def along(v: Term) -> Fact:
        (w, same), e = _unscaled(E, v, scales), E[r, s]
        squares = hinge_nonnegative(e) * square(w[r] + w[s]) + hinge_nonnegative(-e) * square(w[r] - w[s])
        off_diagonal = HALF * square(1 - Delta(r, s)) * squares
        on_diagonal = 2 * square(Delta(r, s)) * hinge_above(e) * square(w[r])
        entries = off_diagonal + on_diagonal - hinge_parts(e).scaled(w[r] * w[s])
        return total(r, scales.at(r) * (rows.at(r) * square(w[r]) + total(s, scales.at(s) * entries))) - same

    return psd(E, along)


plain_rest = define("E′", A - times(R, transpose(R)))
scaled_rest = define("E″", times(times(diagonal(scale), A), diagonal(scale)) - times(R, transpose(R)))


@claim([SCALES, _dominant(plain_rest)], [Psd(A)], {**FACTORED, R: [[2], [2]]})
def scaled_after(scales: Fact, rows: Fact) -> Fact:
    """The checker's form: the weights apply to the remainder."""
    (rest,) = dominance(scales, rows, where={E: plain_rest})
    return psd(A, lambda v: rest.along(v) + square(times(transpose(R), v)))


@claim([SCALES, Every(r, Sum(s, absolute(scaled_rest[r, s])) <= 2 * scaled_rest[r, r])], [Psd(A)], FACTORED)
def scaled_before(scales: Fact, rows: Fact) -> Fact:
    """The same with A scaled first."""
    (rest,) = dominance(every(r, positive()), rows, where={E: scaled_rest, scale: Array(r, term(1))})

    def along(v: Term) -> Fact:
        w, same = _unscaled(A, v, scales)
        return rest.along(w) + square(times(transpose(R), w)) - same

    return psd(A, along)


PSD_WITNESS = Lemma(
    "psd_witness",
    "A factor with a small remainder proves PSD",
    "If each diagonal entry of E outweighs the rest of its row, vᵀEv is a sum of squares (v_r ± v_s)² with "
    "weights that are not negative. RRᵀ is PSD for any R, and scaling rows and columns alike changes "
    "nothing. So a float Cholesky factor may serve as R, and only the exact remainder counts.",
    (dominance, scaled_after, scaled_before),
    uses=("hinge_weight",),
)

basis, inverse = Var("U", (d, d)), Var("V", (d, d))
changed = times(times(transpose(basis), A), basis)
SHEAR = {A: [[1, 2], [2, 4]], basis: [[1, -2], [0, 1]], inverse: [[1, 2], [0, 1]]}


@claim([Psd(A)], [Psd(changed)], SHEAR)
def stays_psd(before: Fact) -> Fact:
    return psd(changed, lambda v: before.along(times(basis, v)))


@claim([equal(times(basis, inverse), I), Psd(changed)], [Psd(A)], SHEAR)
def was_psd(undone: Fact, after: Fact) -> Fact:
    return psd(A, lambda v: after.along(times(inverse, v)) - undone.inside(lambda X: form(A, times(X, v))))


PSD_CONGRUENCE = Lemma(
    "psd_congruence",
    "A change of basis keeps a matrix PSD, or not PSD",
    "vᵀ(UᵀAU)v is A's value at the vector Uv, and if U has an inverse V, every vector is of that form. So "
    "the checker may first make a nearly singular matrix easy to test. It takes U triangular with no zero "
    "on the diagonal, and never needs to compute V.",
    (stays_psd, was_psd),
    leaves=("that a triangular matrix with no zero on its diagonal has an inverse",),
)

pivot, edge, C = Var("p"), Var("b", (d,)), matrix("C")
bordered = define("A", Table((Table((pivot,), edge),), Array(r, Table((edge[r],), C[r]))))
smaller = pivot * C - outer(edge)
POSITIVE, ZERO = {pivot: 2, edge: [2, 0], C: diag(2, 1)}, {pivot: 0, edge: [0, 0], C: diag(2, 1)}


def _tail(v: Term) -> Term:
    return Array(r, v[Next(r)])


@claim([pivot > 0, Psd(smaller)], [Psd(bordered)], POSITIVE)
def eliminate(up: Fact, rest: Fact) -> Fact:
    def along(v: Term) -> Fact:
        completed = square(pivot * v[0] + inner(edge, _tail(v))) + rest.along(_tail(v))
        return divided(-form(bordered, v), pivot, up, completed)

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
def nothing_lost(whole: Fact, up: Fact) -> Fact:
    def along(v: Term) -> Fact:
        return divided(-form(smaller, v), pivot, up, whole.along(Table((-inner(edge, v),), pivot * v)))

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
    "matrix pC − bbᵀ is. A zero pivot needs a zero row, and a negative one settles the matter. On a singular "
    "matrix no float factor leaves a remainder with room to spare, so the search eliminates to find a change "
    "of basis. The checker does not trust that search: it checks the basis by `psd_congruence`.",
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


@claim(
    [*RUN.steps, Every(t, h(Ms[t], k) <= 0)],
    [h(RUN.average, k) <= 0],
    {k: 0, Ms: [diag(0, 1), diag(0, 7 * half**2)]},
)
def off_at_average(some: Fact, sizes: Fact, off: Fact) -> Fact:
    A_positive = total_step_positive(some, sizes)
    return inverse_positive(RUN.A, A_positive) * total(t, sizes.at(t) * off.at(t)) + reciprocal(
        RUN.A, A_positive
    )


HINGE_AT_AVERAGE = Lemma(
    "hinge_at_average",
    "A hinge that is always off is off at the average",
    "h is affine in M, so its value at the average is the weighted mean of its values at the iterates. A "
    "hinge that is active at the average is therefore active at one of them, and F at the average needs no "
    "further scan of all pairs.",
    (off_at_average,),
    example="The example takes two matrices at which its hinge is off.",
)
