"""Two examples in exact numbers, which show that the theorem's caveats are real."""

from collections.abc import Sequence
from fractions import Fraction

from ..kernel.algebra import equal, over, table
from ..kernel.rules import Fact, cases, evident, hinge_off, hinge_on, psd, reciprocal, square
from ..kernel.terms import Psd, Term, Var, term
from ..language import Objective, Run, define, z
from ..lemma import Lemma
from ..tactics import claim, divided, inverse_positive, positive
from .hinges import hinge_above, hinge_nonnegative, line_under


def objective_of(
    points: Sequence[Sequence[int]], labels: str, targets: Sequence[tuple[int, int]], mu: Fraction
) -> Objective:
    def difference(i: int, j: int) -> list[int]:
        return [x - y for x, y in zip(points[i], points[j], strict=True)]

    triples = [(i, j, l) for i, j in targets for l, label in enumerate(labels) if label != labels[i]]
    return Objective(
        define("u", table([difference(i, j) for i, j in targets])),
        define("a", table([difference(i, j) for i, j, _ in triples])),
        define("b", table([difference(i, l) for i, _, l in triples])),
        define("μ", term(mu)),
    )


SIX_POINTS = [(0, 0), (1, 0), (0, 0), (0, 10), (1, 9), (1, 11)], "AABAAB", [(0, 1), (3, 4)], Fraction(1)
six = objective_of(*SIX_POINTS)
M = Var("M", (2, 2), symmetric=True)
quarter = Fraction(1, 4)


@claim([Psd(M)], [six.F(M) > 1], {M: [[1, 0], [0, 1]]})
def never_reached(M_psd: Fact) -> Fact:
    h, goal = [six.h(M, k) for k in range(4)], six.F(M) > 1
    rest = hinge_above(h[0]) + hinge_nonnegative(h[1]) + hinge_nonnegative(h[2])  # F ≥ 1 + M_00 + [h_3]₊
    first, second = M_psd.along(table([1, 0])), M_psd.along(table([0, 1]))

    def flat(none: Fact) -> Fact:
        # With M_00 = 0, a PSD matrix has no room for M_01 = 1/4, so h_3 = 1 − 4 M_01 is positive.
        x = 4 * (M[1, 1] + 1)
        room = 2 * (M_psd.along(table([-x, 1])) + square(x) * none + second + positive(2))  # x h_3 > 0
        return rest + first + hinge_above(h[3]) + divided(-h[3], x, 4 * (second + positive()), room)

    return cases(M[0, 0], goal, lambda some: rest + some + hinge_nonnegative(h[3]), flat)


tall = over(1, 16 * z)
valley = define("M ( $0 )", table([[z, quarter], [quarter, tall]]), z)


@claim([z > 0, z <= 1], [Psd(valley), equal(six.F(valley), 1 + z)])
def approached(low: Fact, high: Fact) -> list[Fact]:
    one, up = reciprocal(16 * z, 16 * low), inverse_positive(16 * z, 16 * low)
    at_least = up * high + Fraction(1, 16) * one  # 1/(16z) ≥ 1/16
    h = [six.h(valley, k) for k in range(4)]
    values = (
        hinge_on(h[0], low + positive())[0]
        + hinge_off(h[1], 121 * up + positive(Fraction(9, 2)))[0]
        + hinge_off(h[2], 99 * at_least + high + positive(Fraction(75, 16)))[0]
    )

    def along(v: Term) -> Fact:
        return up * square(4 * z * v[0] + v[1]) - one.scaled(z * v[0] * v[0] + 2 * quarter * v[0] * v[1])

    return [psd(valley, along), values]


NO_MINIMISER = Lemma(
    "no_minimiser",
    "At μ = 1 there may be no minimiser",
    "Take the points (0,0) (1,0) (0,0) (0,10) (1,9) (1,11), in the classes 1 1 2 1 1 2, with targets 0→1 and "
    "3→4. One hinge wants the top left entry of M to be 0, and another wants the entry beside it to be 1/4. "
    "A PSD matrix can come as near to both as we like, but cannot have both. F tends to 1 and never gets "
    "there, so the theorem does have to assume that a minimiser exists.",
    (never_reached, approached),
    uses=("hinge_weight",),
)

THREE_POINTS = [(0,), (1,), (3,)], "AAB", [(0, 1)], quarter
STEP_SIZES = [Fraction(1, 8)] * 119 + [Fraction(2)]
three = objective_of(*THREE_POINTS)


def _descend() -> tuple[list[Fraction], list[Fraction]]:
    """Proposes the iterates and the eigenvalues before clipping. The claim checks them."""
    iterates, eigenvalues = [Fraction(0)], []
    for eta in STEP_SIZES:
        eigenvalues.append(iterates[-1] - eta * (3 * quarter - 2 * (8 * iterates[-1] < 1)))
        iterates.append(max(eigenvalues[-1], Fraction(0)))
    return iterates, eigenvalues


_iterates, _eigenvalues = _descend()
run = Run(
    three, len(STEP_SIZES), define("η", table(STEP_SIZES)), define("M", table([[[x]] for x in _iterates]))
)
U, lam = define("U", table([[[1]]] * len(STEP_SIZES))), define("λ", table([[x] for x in _eigenvalues]))
star, Z = define("M*", table([[Fraction(1, 8)]])), Var("Z", (1, 1), symmetric=True)


@claim([], [Psd(star), three.F(star) <= three.F(Z)], {Z: [[1]]})
def least() -> list[Fact]:
    lowest = quarter * line_under(three.h(Z, 0), term(Fraction(3, 8)))
    return [psd(star, lambda v: Fraction(1, 8) * square(v)), lowest]


_NUMERIC = [run.steps[1], *run.procedure(U, lam), three.F(run.M[run.T]) - three.F(star) > run.bound(star)]


@claim([], [Psd(run.M[0]), *_NUMERIC])
def overshoots() -> list[Fact]:
    return [psd(run.M[0], lambda _: square(0)), *map(evident, _NUMERIC)]


LAST_ITERATE = Lemma(
    "last_iterate",
    "The last iterate can break the bound",
    "Take the points 0, 1 and 3 on a line, in the classes 1 1 2, with the target 0→1 and μ = 1/4. From "
    "M_0 = 0, 119 steps of 1/8 hover around M* = 1/8 and make the bound small. Then one step of 2 throws M_T "
    "far away. The bound is about an average over the steps, and no later step holds M_T to account.",
    (least, overshoots),
    uses=("hinge_weight",),
)
