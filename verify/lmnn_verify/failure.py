"""Words for a check that failed. Nothing here decides a verdict."""

import decimal

from . import definite
from .checks import Steps
from .kernel.results import Failure
from .numbers.exact import FALSE, Exact
from .numbers.interval import Interval


def short(value: Interval) -> str:
    """Two digits, at any magnitude."""
    return f"{decimal.Decimal(value.decimals()[1]):.1e}"


def negative_eigenvalue(A: Exact) -> str:
    """Words for the least eigenvalue of a matrix that is not PSD. `shift` overstates one of rounding size."""
    size = definite.shift(A)
    if (size - A.inner(A).root() * (len(A.ints) * 1e-13)).sign() < 0:
        return "a negative eigenvalue of rounding size"
    return f"the eigenvalue -{short(Interval.of(size))}"


def bad_update(t: int, step: Steps[Exact], tolerance: float) -> Failure:
    s, product_scale = (Interval.of(scale[0]) for scale in step.scales)
    lift = Interval.of(definite.shift(step.P[0]))
    skew = Interval.of(step.skew_squared.root()[0])
    claim = f"M_{t + 1} is not the projection of M_{t} - eta*G"
    if s.high == 0:
        return Failure(t, "update", f"{claim}, which is zero.")
    misses = {"eigenvalue": lift / s, "skew": skew / s, "N": Interval.of(definite.shift(step.N[0])) / s}
    if product_scale.low > 0:
        misses["PN"] = Interval.of(step.PN_squared.root()[0]) / product_scale
    message = (
        f"{claim}. Residual {short(max(misses.values(), key=lambda m: m.high))}, tolerance {tolerance:g}."
    )
    if misses["skew"].high > tolerance:
        message += f" M_{t + 1} is not symmetric: it differs from its transpose by {short(skew)}."
    if step.psd(tolerance)[0] == FALSE:
        message += f" M_{t + 1} is not PSD: it has {negative_eigenvalue(step.P[0])}."
    return Failure(t, "update", message)


def bad_lemma(t: int, name: str) -> Failure:
    return Failure(
        t,
        name,
        f"The inequality `{name}` fails at step {t}. It is a lemma that holds for every run, so the fault "
        "lies in the checker or this machine. Try the mpmath replay, and report this run.",
    )
