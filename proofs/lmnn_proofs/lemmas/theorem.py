"""The theorem, for a run in exact arithmetic: one step, then the sum of all steps."""

from ..example import half
from ..kernel.algebra import equal, form, hinge, over, spectral, squared
from ..kernel.indices import Index, after
from ..kernel.rules import Fact, every, evident, induction, psd, square, total
from ..kernel.terms import Array, Every, Psd, Statement, Sum, Term, Var
from ..language import (
    OBJECTIVE,
    RUN,
    B,
    F,
    G,
    M,
    Ms,
    P,
    T,
    U,
    Us,
    Z,
    best,
    eps,
    eta,
    etas,
    g,
    lam,
    lams,
    mu,
    orthogonal,
    t,
)
from ..lemma import Lemma
from ..tactics import claim, divided
from .clipping import Y, average_psd, both_psd, clipped, projection, some_way
from .gradient import gradient_bound
from .hinges import convexity, gammas_are_weights, jensen


@claim(
    [
        *(mu >= 0, mu <= 1, eta > 0, orthogonal(U)),
        equal(M - eta * G(M), spectral(U, lam)),
        equal(P, spectral(U, hinge(lam))),
        Psd(Z),
    ],
    [squared(P - Z) <= squared(M - Z) - 2 * eta * (F(M) - F(Z)) + squared(eta) * squared(B)],
)
def exact_step(
    mu_low: Fact, mu_high: Fact, size: Fact, unit: Fact, move: Fact, clip: Fact, Z_psd: Fact
) -> Fact:
    def distance(X: Term) -> Term:
        return squared(X - Z)

    closer = projection(unit, Z_psd)[0] + square(Y - clipped) + move.inside(distance) - clip.inside(distance)
    (short,) = gradient_bound(mu_low, mu_high, *gammas_are_weights(M), where={g: OBJECTIVE.gammas(M)})
    return closer + 2 * size * convexity(mu_low)[0] + square(eta) * short


EXACT_STEP = Lemma(
    "exact_step",
    "A step from a bad M brings it closer to Z",
    "Multiply out ‖M − ηG − Z‖² = ‖M − Z‖² − 2η⟨G, M − Z⟩ + η²‖G‖². By convexity the middle term gains at "
    "least 2η(F(M) − F(Z)). The last costs at most η²B_data², and clipping can only help. F itself may go "
    "up in a step. It is the distance to Z that keeps the account.",
    (exact_step,),
    uses=("hinge_weight", "convexity", "gradient_bound", "projection"),
)

x, change = Var("x", (None,)), Var("c", (None,))


@claim(
    [Every(t, x[after(t)] <= x[t] + change[t])],
    [x[T] <= x[0] + Sum(t, change[t])],
    {x: [1, half**2 + half**4, 9 * half**4], change: [-7 * half**4, 3 * half]},
)
def telescope(each: Fact) -> Fact:
    def up_to(n: Index) -> Statement:
        earlier = Index("t", n)
        return x[n] <= x[0] + Sum(earlier, change[earlier])

    return induction(T, up_to, evident(x[0] <= x[0]), lambda n, so_far: so_far + each.at(n))[0]


TELESCOPE = Lemma(
    "telescope",
    "Changes add up",
    "By induction on the number of steps. It is used with x_t = ‖M_t − Z‖², the squared distance to Z.",
    (telescope,),
)

#: Any step, in the definition of a whole sequence.
n = Index("t")


def sum_of_steps(each: Fact, changes: Term) -> Fact:
    """From ‖M_{t+1} − Z‖² ≤ ‖M_t − Z‖² + c_t at the step t: the same from M_0 to M_T."""
    return telescope(every(t, each), where={x: Array(n, squared(Ms[n] - Z)), change: Array(n, changes)})[0]


X = Var("X")
IS_BEST = Every(t, F(Ms[best]) <= F(Ms[t]))


def both_gaps(bound: Term) -> list[Statement]:
    return [F(Ms[best]) - F(Z) <= bound, F(RUN.average) - F(Z) <= bound]


@claim(
    [mu >= 0, *RUN.steps, IS_BEST, 2 * RUN.regret(Z) <= X], both_gaps(over(X, 2 * RUN.A)), {X: 7 * half**2}
)
def best_and_average(mu_low: Fact, some: Fact, sizes: Fact, least: Fact, regret: Fact) -> list[Fact]:
    twice_A = 2 * some_way(some, sizes)[0]
    under_mean = {Ms[best]: total(t, sizes.at(t) * least.at(t)), RUN.average: jensen(mu_low, some, sizes)[0]}
    return [divided(F(at) - F(Z), 2 * RUN.A, twice_A, regret + 2 * under) for at, under in under_mean.items()]


BEST_AND_AVERAGE = Lemma(
    "best_and_average",
    "From the mean gap to the best and the average",
    "The least of some numbers is at most their weighted mean, and by Jensen so is F of the average. "
    "Nothing of the kind holds for the last iterate, which is why the theorem leaves it out.",
    (best_and_average,),
    uses=("jensen", "psd"),
)


@claim(
    [mu >= 0, mu <= 1, *RUN.steps, Psd(Ms[0]), *RUN.procedure(Us, lams), IS_BEST, Psd(Z)],
    [RUN.A > 0, Psd(Ms[best]), Psd(RUN.average), *both_gaps(RUN.bound(Z))],
)
def theorem(*hypotheses: Fact) -> list[Fact]:
    mu_low, mu_high, some, sizes, start, unit, move, clip, least, Z_psd = hypotheses

    def stays_psd(now: Index, _: Fact) -> Fact:
        kept, _ = both_psd(where={U: Us[now], lam: lams[now]})
        return psd(Ms[after(now)], lambda v: kept.along(v) + clip.at(now).inside(lambda X: form(X, v)))

    _, iterate_psd = induction(T, lambda now: Psd(Ms[now]), start, stays_psd)
    (mean_psd,) = average_psd(some, sizes, every(t, iterate_psd(t)), where={eps: 0})

    now = {eta: etas[t], M: Ms[t], P: Ms[after(t)], U: Us[t], lam: lams[t]}
    (one,) = exact_step(mu_low, mu_high, sizes.at(t), unit.at(t), move.at(t), clip.at(t), Z_psd, where=now)
    changes = squared(etas[n]) * squared(B) - 2 * etas[n] * (F(Ms[n]) - F(Z))
    regret = sum_of_steps(one, changes) + square(Ms[T] - Z)
    gaps = best_and_average(mu_low, some, sizes, least, regret, where={X: squared(Ms[0] - Z) + RUN.limit})
    return [*some_way(some, sizes), iterate_psd(best), mean_psd, *gaps]


THEOREM = Lemma(
    "theorem",
    "The best iterate and the average are near F(Z)",
    "Add up the steps. The squared distance to Z starts at ‖M_0 − Z‖² and cannot go below 0, so all the "
    "gains 2η_t(F(M_t) − F(Z)) together are at most that, plus the costs η_t²B_data². Divide by 2A_T. Z is "
    "any PSD matrix. A minimiser, if there is one, gives the theorem as it is usually stated.",
    (theorem,),
    uses=("update", "psd", "exact_step", "telescope", "best_and_average"),
)
