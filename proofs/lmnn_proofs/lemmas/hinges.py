"""The hinge [z]₊, and the tangent planes of F that are made from it."""

from collections.abc import Callable

from ..kernel.algebra import equal, hinge, inner, step
from ..kernel.rules import (
    Fact,
    cases,
    every,
    evident,
    hinge_off,
    hinge_on,
    reciprocal,
    total,
    vanishes,
)
from ..kernel.terms import Statement, Sum, Term, Var, term
from ..language import OBJECTIVE, RUN, F, G, G_with, M, Ms, Z, etas, g, h, k, kappa, mu, t, weights, z
from ..lemma import Lemma
from ..tactics import HALF, claim, positive

weight = Var("g")
Branch = Callable[[Fact, Fact], Fact]


def _by_sign(goal: Statement, above: Branch, below: Branch) -> Fact:
    """Each branch gets the values of [z]₊ and γ(z) on its side of 0."""
    return cases(z, goal, lambda up: above(*hinge_on(z, up)), lambda down: below(*hinge_off(z, down)))


@claim([weight >= 0, weight <= 1], [weight * z <= hinge(z)], {weight: HALF})
def under_hinge(low: Fact, high: Fact) -> Fact:
    goal = weight * z <= hinge(z)
    return cases(
        z, goal, lambda up: high * up + hinge_on(z, up)[0], lambda no: low * no + hinge_off(z, no)[0]
    )


@claim([], [equal(step(z) * z, hinge(z)), step(z) >= 0, step(z) <= 1])
def gamma_touches() -> list[Fact]:
    def touches(value: Fact, slope: Fact) -> Fact:
        return slope.scaled(z) - value

    return [
        _by_sign(equal(step(z) * z, hinge(z)), touches, touches),
        _by_sign(step(z) >= 0, lambda _, slope: slope + positive(), lambda _, slope: slope),
        _by_sign(step(z) <= 1, lambda _, slope: -slope, lambda _, slope: positive() - slope),
    ]


HINGE_WEIGHT = Lemma(
    "hinge_weight",
    "A hinge lies above lines through its kink",
    "Look at the two sides of 0. For z > 0 the hinge is z, and g·z falls short by (1 − g)·z. For z ≤ 0 the "
    "hinge is 0, and g·z ≤ 0. The slope γ(z), which is 1 for z > 0 and 0 otherwise, gives the line that "
    "touches the hinge at z.",
    (under_hinge, gamma_touches),
)


def line_under(x: Term, slope: Term) -> Fact:
    """[x]₊ ≥ slope·x, for a slope that is a number in [0, 1]."""
    return under_hinge(evident(slope >= 0), evident(slope <= 1), where={weight: slope, z: x})[0]


def hinge_nonnegative(x: Term) -> Fact:
    return line_under(x, term(0))


def hinge_above(x: Term) -> Fact:
    """[x]₊ ≥ x."""
    return line_under(x, term(1))


def hinge_grows(x: Term, larger: Term, order: Fact) -> Fact:
    """From x ≤ larger: [x]₊ ≤ [larger]₊."""
    touches, low, high = gamma_touches(where={z: x})
    return under_hinge(low, high, where={weight: step(x), z: larger})[0] + low * order + touches


def hinge_parts(x: Term) -> Fact:
    """[x]₊ − [−x]₊ = x."""
    goal = equal(hinge(x) - hinge(-x), x)

    def not_above(down: Fact) -> Fact:
        flat = hinge_off(x, down)[0]
        return cases(
            -x,
            goal,
            lambda below: flat - hinge_on(-x, below)[0],
            lambda up: flat - hinge_off(-x, up)[0] - vanishes(x, up * down),
        )

    return cases(x, goal, lambda up: hinge_on(x, up)[0] - hinge_off(-x, up)[0], not_above)


def gammas_are_weights(at: Term) -> tuple[Fact, Fact]:
    _, low, high = gamma_touches(where={z: h(at, k)})
    return every(k, low), every(k, high)


def _no_price() -> Fact:
    """κ(M, γ) = 0."""
    return total(k, gamma_touches(where={z: h(M, k)})[0].scaled(-mu))


@claim([], [equal(F(M), mu * Sum(k, step(h(M, k))) + inner(M, G(M)))])
def linear_piece() -> Fact:
    return _no_price()


LINEAR_PIECE = Lemma(
    "linear_piece",
    "F is a count plus an inner product with G",
    "An active hinge equals 1 + ⟨M, D_k⟩ and the others are 0. The ones add up to the number of active "
    "hinges, and the rest, with the pull term, to ⟨M, G⟩. So whoever has G gets F almost free.",
    (linear_piece,),
    uses=("hinge_weight",),
)


@claim([mu >= 0, *weights(g)], [F(Z) >= F(M) + inner(G_with(g), Z - M) - kappa(M, g), kappa(M, g) >= 0])
def kink_weights(mu_low: Fact, low: Fact, high: Fact) -> list[Fact]:
    lines = (under_hinge(low.at(k), high.at(k), where={weight: g[k], z: h(at, k)})[0] for at in (Z, M))
    return [mu_low * total(k, line) for line in lines]


KINK_WEIGHTS = Lemma(
    "kink_weights",
    "Any weights on the hinges give a plane under F",
    "Replace each hinge of F(Z) by the line g_k·h_k under it. What results is linear in Z, with slope "
    "G[g], and at Z = M it misses F(M) by κ. A solver that takes a hinge the other way when h_k is at "
    "rounding level therefore pays only a κ at rounding level.",
    (kink_weights,),
    uses=("hinge_weight",),
)


@claim([mu >= 0], [F(Z) >= F(M) + inner(G(M), Z - M)])
def convexity(mu_low: Fact) -> Fact:
    return kink_weights(mu_low, *gammas_are_weights(M), where={g: OBJECTIVE.gammas(M)})[0] - _no_price()


CONVEXITY = Lemma(
    "convexity",
    "F lies above its tangent at M",
    "With the weights γ, each line touches its hinge at M, so κ = 0 and the plane touches F there. Read "
    "backwards, the inequality says that if F(M) is larger than F(Z), then −G points from M toward Z.",
    (convexity,),
    uses=("hinge_weight", "kink_weights"),
)


def total_step_positive(some: Fact, sizes: Fact) -> Fact:
    """A_T > 0."""
    return total(t, sizes.at(t), nonempty=some)


@claim([mu >= 0, *RUN.steps], [RUN.A * F(RUN.average) <= Sum(t, etas[t] * F(Ms[t]))])
def jensen(mu_low: Fact, some: Fact, sizes: Fact) -> Fact:
    (tangent,) = convexity(mu_low, where={M: RUN.average, Z: Ms[t]})
    one = reciprocal(RUN.A, total_step_positive(some, sizes))
    return total(t, sizes.at(t) * tangent) - one.scaled(inner(G(RUN.average), RUN.weighted))


JENSEN = Lemma(
    "jensen",
    "F of the average is at most the average of F",
    "Each F(M_t) lies above the tangent at the average. Add these inequalities with the weights η_t. The "
    "differences M_t − M_avg add up to zero, so the slope drops out.",
    (jensen,),
    uses=("convexity",),
)
