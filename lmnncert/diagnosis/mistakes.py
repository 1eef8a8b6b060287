"""The usual mistakes in a projection, a step size, or the weights of the two terms."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from lmnn_solver.witnesses.kinks.scan import clip, norm, symmetric
from lmnn_verify.input.arrays import Floats

from .guess import Guess, Mistake
from .step import Push, Step, push, spectral


def guesses(step: Step) -> Iterator[Guess]:
    """Mistakes with nothing to fit come first, since a fitted number can imitate them."""
    if (step.result.run.M[step.t] == step.P).all():
        cause = "one that did not move: the matrix may be recorded before its update, or not copied"
        yield Guess(Mistake.NO_MOVE, step.P, cause)
        return
    yield from _squared_hinge(step)
    for family in (_projection, _direction, _weights, _fitted):
        for variant in step.pushes:
            yield from family(step, variant)


def _squared_hinge(step: Step) -> Iterator[Guess]:
    H = push(step.problem, step.M, squared=True).H
    cause = "a squared hinge: each active triple has the weight 2h, not 1"
    yield Guess(Mistake.SQUARED_HINGE, step.after(step.G(2 * H)), cause)
    cause = "half a squared hinge: each active triple has the weight h, not 1"
    yield Guess(Mistake.HALF_SQUARED_HINGE, step.after(step.G(H)), cause)


def _projection(step: Step, hinges: Push) -> Iterator[Guess]:
    Y = step.M - step.eta * step.G(hinges.H)
    values, U = np.linalg.eigh(Y)
    cause = f"a step with no projection: M - eta*G has the eigenvalue {values[0]:.2g}, which must become 0"
    yield Guess(Mistake.NO_PROJECTION, Y, cause)
    cause = "absolute eigenvalues: a negative one must become 0, not change its sign"
    yield Guess(Mistake.ABSOLUTE_EIGENVALUES, spectral(Y, np.abs), cause)
    cause = "clipping the entries of M - eta*G, rather than its eigenvalues"
    yield Guess(Mistake.CLIPPED_ENTRIES, np.maximum(Y, 0), cause)
    cause = "a diagonal metric: all the other entries are set to 0"
    yield Guess(Mistake.DIAGONAL_METRIC, np.diag(np.maximum(Y.diagonal(), 0)), cause)
    transposed = (U.T * np.maximum(values, 0)) @ U
    cause = "transposed eigenvectors: U.T @ diag @ U, where U @ diag @ U.T is needed"
    yield Guess(Mistake.TRANSPOSED_EIGENVECTORS, transposed, cause)


def _direction(step: Step, hinges: Push) -> Iterator[Guess]:
    G, t, eta = step.G(hinges.H), step.t, step.result.run.eta
    yield Guess(Mistake.WRONG_SIGN, step.after(-G), "the wrong sign: M + eta*G")
    cause = "a step along G/|G|. If that is meant, record eta/|G| as the step size"
    yield Guess(Mistake.NORMALISED_STEP, step.after(G / (norm(G) or 1)), cause)
    for other in (t - 1, t + 1):
        if 0 <= other < len(eta):
            cause = f"the step size eta[{other}]: the record is off by one"
            yield Guess(Mistake.STEP_SIZE_OFF_BY_ONE, step.after(G * (eta[other] / step.eta)), cause)
    E = np.eye(len(G)) - 2 * step.eta * G
    cause = "a gradient step on L, where M = L'L. The theorem covers only steps on M"
    yield Guess(Mistake.STEP_ON_FACTOR, E @ step.M @ E, cause)
    if t:
        cause = f"a stale gradient: that of M_{t - 1}, not of M_{t}"
        yield Guess(Mistake.STALE_GRADIENT, step.after(step.previous_G), cause)
        summed = step.after(G + step.previous_G)
        cause = "a gradient that is not reset: the previous one is added to it, like momentum of 1"
        yield Guess(Mistake.GRADIENT_NOT_RESET, summed, cause)


def _weights(step: Step, hinges: Push) -> Iterator[Guess]:
    problem, S, H, mu = step.problem, step.S, hinges.H, step.problem.mu
    cause = f"mu and 1 - mu swapped: the hinges have the weight {1 - mu:g}"
    yield Guess(Mistake.SWAPPED_WEIGHTS, step.after(mu * S + (1 - mu) * H), cause)
    yield Guess(Mistake.NO_HINGES, step.after((1 - mu) * S), "a gradient without the hinges")
    yield Guess(Mistake.NO_PULL, step.after(mu * H), "a gradient without the pull on the targets")
    cause = "the wrong sign on the hinges: C_il - C_ij, where C_ij - C_il is needed"
    yield Guess(Mistake.WRONG_SIGN_ON_HINGES, step.after(step.G(-H)), cause)
    others = problem.n - np.bincount(problem.labels)[problem.labels[problem.targets[:, 0]]]
    counts = {"rows": problem.n, "target pairs": len(others), "triples": int(others.sum())}
    counts["active triples"] = int(hinges.count)
    divisors = [(count, f"divided by the {count:,} {noun}") for noun, count in counts.items() if count > 1]
    for count, words in divisors:
        yield Guess(Mistake.MEAN_FOR_SUM, step.after(step.G(H) / count), f"a mean for a sum: G is {words}")
    for (a, pull), (b, hinge) in product([(1, "summed"), *divisors[:2]], [(1, "summed"), *divisors]):
        if a != b:
            cause = f"a mean for a sum: the pull is {pull}, and the hinges are {hinge}"
            yield Guess(Mistake.MEAN_FOR_SUM, step.after((1 - mu) * S / a + mu * H / b), cause)


def _fitted(step: Step, hinges: Push) -> Iterator[Guess]:
    S, H, G, mu, t = step.S, hinges.H, step.G(hinges.H), step.problem.mu, step.t
    (c,), P = step.fit(0 * G, G)
    times = f"{c:.3g}" if abs(c - 1) > 0.1 else f"1 {'+' if c > 1 else '-'} {abs(c - 1):.2g}"
    cause = f"another step size: {c * step.eta:.6g}, which is {times} times the recorded one"
    yield Guess(Mistake.OTHER_STEP_SIZE, P, cause)
    (c,), P = step.fit(S, H - S)
    yield Guess(Mistake.OTHER_MU, P, f"another mu: {c:.4g}, where {mu:g} is recorded")
    if t:
        # The last move, or the last gradient: they differ once a step has been clipped.
        move = (symmetric(step.result.run.M[t - 1]) - step.M) / step.eta
        ((a,), by_move), ((b,), by_gradient) = step.fit(G, move), step.fit(G, step.previous_G)
        either = f"{b:.3g} times the previous gradient"
        if norm(by_move - by_gradient) <= step.noise:
            cause = f"momentum: {a:.3g} times the previous move is added, or {either}"
            yield Guess(Mistake.MOMENTUM, by_move, cause)
        yield Guess(Mistake.MOMENTUM, by_move, f"momentum: {a:.3g} times the previous move is added")
        yield Guess(Mistake.MOMENTUM, by_gradient, f"momentum: {either} is added")
    for kind, name, letter, D in (
        (Mistake.WEIGHT_DECAY, "weight decay", "M", step.M),
        (Mistake.TRACE_PENALTY, "a penalty on the trace", "I", np.eye(len(G))),
    ):
        (c,), P = step.fit(G, D)
        if c > 0:
            yield Guess(kind, P, f"{name}: {c:.3g} * {letter} is added to the gradient")
    yield from _fitted_projection(step, step.M - step.eta * G)
    (a, b), P = step.fit(0 * G, S, H)
    cause = f"other weights: {a:.4g} on the pull and {b:.4g} on the hinges, not {1 - mu:g} and {mu:g}"
    yield Guess(Mistake.OTHER_WEIGHTS, P, cause)
    if t:
        (a, b), P = step.fit(0 * G, G, step.previous_G)
        cause = f"momentum: the direction is {a:.3g} times this gradient plus {b:.3g} times the previous one"
        yield Guess(Mistake.MOMENTUM, P, cause)


def _fitted_projection(step: Step, Y: Floats) -> Iterator[Guess]:
    P, right = symmetric(step.P), clip(Y)
    values = np.linalg.eigvalsh(P)
    floor = spectral(Y, lambda values_of_Y: np.maximum(values_of_Y, values[0]))
    cause = f"a floor of {values[0]:.2g} on the eigenvalues, where the theorem clips them at 0"
    yield Guess(Mistake.EIGENVALUE_FLOOR, floor, cause)
    ridge = (P - right).trace() / len(P)
    yield Guess(Mistake.RIDGE, right + ridge * np.eye(len(P)), f"adding {ridge:.2g} * I after the projection")
    factor = norm(P) / (norm(right) or 1)
    yield Guess(Mistake.RESCALING, right * factor, f"rescaling M by {factor:.6g} after the projection")
    rank = int((values > step.noise).sum())
    cut = spectral(Y, lambda v: np.maximum(v, 0) * (np.arange(len(v)) >= len(v) - rank))
    yield Guess(Mistake.LOW_RANK, cut, f"keeping only the largest {rank} of the {len(P)} eigenvalues")
