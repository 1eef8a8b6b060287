"""From checked steps to the theorem's guarantee: the checks that need the whole run."""

from collections import defaultdict
from typing import Any

import numpy as np

from . import definite
from .checks import Steps
from .comparator import Comparator
from .congruence import is_psd_with
from .input.arrays import Floats
from .ledger import Ledger, Sums
from .numbers.exact import FALSE, TRUE, UNKNOWN, Exact, Truth
from .numbers.interval import Interval
from .stretch import Stretch

WIDTH = 2.0**-30  # an enclosure of F that is wider than this, relatively, is computed exactly


class Conclusion:
    """Walks the ledger once more, now with the comparator Z, and then adds it up."""

    def __init__(self, ledger: Ledger, comparator: Comparator) -> None:
        self.ledger, self.comparator, run = ledger, comparator, ledger.run
        eta, first = Exact.of(run.eta), Exact.of(run.M[0]).symmetric()
        B = ledger.engine.objective.B
        self.A = eta.sum()
        self.limit = Interval.of(B * B * (eta * eta).sum())  # the theorem's B_data² Σ η²
        self.R_squared = Interval.of((first - comparator.Z).inner(first - comparator.Z))
        self.last_trace = Exact.of(run.M[run.T]).trace()
        self.exactly_psd = is_psd_with(first)
        self.lift = Interval.of(0 if self.exactly_psd else definite.shift(first))
        self.sums = Sums()
        self._traces: dict[str, list[Floats]] = defaultdict(list)
        self._converted: dict[Any, tuple[Any, Any]] = {}

        low = high = Exact(0)  # of Σ η_t M_t
        for stretch in ledger:
            self._visit(stretch)
            steps = stretch.steps
            below, above = (steps.M * steps.eta[:, None, None]).sum(0).bounds()
            low, high = low + below, high + above
        #: A_T F(average). The average is PSD whenever the iterates are, and after the same lift (lemma psd).
        self.average = ledger.engine.average(low, high, self.A, lambda: ledger.weighted_iterates)
        if (self.average * WIDTH - self.average.width()).nonnegative() != TRUE:
            self._exact_average()
        self._settle()

    def _Z(self, steps: Steps[Any]) -> tuple[Any, Any]:
        """Z and F(Z), in the arithmetic of these steps."""
        of = steps.arithmetic.of
        if of not in self._converted:
            self._converted[of] = of(self.comparator.Z), of(self.comparator.F)
        return self._converted[of]

    def _convexity(self, steps: Steps[Any]) -> Any:
        Z, F_Z = self._Z(steps)
        return steps.convexity_slack(Z - steps.M, F_Z)

    def _visit(self, stretch: Stretch) -> None:
        steps = stretch.steps
        convexity, descent = self._convexity(steps), steps.descent_slack(*self._Z(steps))
        linear = self.ledger.run.mu == 0  # F has one piece, so it is its own tangent (lemma linear_piece)
        stretch.check(
            "convexity", lambda s: (convexity if s is steps else self._convexity(s)).nonnegative(), linear
        )
        stretch.check(
            "descent", lambda s: (descent if s is steps else s.descent_slack(*self._Z(s))).nonnegative()
        )
        self.ledger.note(stretch.entry)
        self.sums = self.sums.plus(steps)
        self.exactly_psd = self.exactly_psd and stretch.holds(lambda s: s.psd(0.0))
        lifts = steps.lift.bounds()[1]
        self.lift = self.lift.max(lifts[int(lifts.ints.argmax())])
        shown = {"F": steps.F, "F_next": steps.F_next(), "w": steps.w}
        shown |= {"epsilon": steps.eps, "lift": steps.lift, "kappa": steps.kappa}
        for name, number in (shown | {"convexity": convexity, "descent": descent}).items():
            self._traces[name].append(number.floats())
        G = steps.G.floats().reshape(len(stretch.eta), -1)
        self._traces["G_norm"].append(_norms(G))
        for name, figures in stretch.entry.shown.items():
            self._traces[name].append(figures)

    @property
    def W(self) -> Interval:
        """Lemma ledger: 2 Σ η_t (F(M_t) − F(Z)) ≤ ‖M_0 − Z‖² + W for every PSD Z, whatever the iterates."""
        return self._W(self.sums.eps)

    def _W(self, eps: Interval) -> Interval:
        return self.sums.w + eps * self.last_trace * 2 + eps * eps * self.ledger.run.problem.d

    def claims(self) -> dict[str, int]:
        at_Z, best = self.A * self.comparator.F, self.A * self.ledger.best[1].F
        slacks = {
            "jensen": self.sums.F - self.average,
            "ledger": self.R_squared + self.W - (self.sums.F - at_Z) * 2,
            # Lemma guarantee: this one inequality proves the theorem's bound, at every minimiser.
            "limit": self.limit - self.W,
            "bound": self.R_squared + self.W.max(self.limit) - (self.average.max(best) - at_Z) * 2,
        }
        return {name: slack.nonnegative() for name, slack in slacks.items()}

    def _settle(self) -> None:
        """Replace enclosures by exact values until every claim is decided."""
        claims = self.claims()
        # The fast ε_t are generous, by far less than `spare`. That must not put W over its limit.
        spare = np.nan_to_num(np.concatenate(self._traces["scale"]).sum() * 2.0**-30)
        least = self._W((self.sums.eps - spare).max(0))
        tight = claims["limit"] == UNKNOWN or (
            claims["limit"] == FALSE and (self.limit - least).nonnegative() != FALSE
        )
        if tight or UNKNOWN in claims.values():
            self.sums = self.ledger.exact_sums(own_eps=tight)
            if UNKNOWN in self.claims().values():
                self._exact_average()

    def _exact_average(self) -> None:
        self.ledger.engine.escalations += 1
        point = self.ledger.engine.exactly(self.ledger.weighted_iterates, self.A, among_iterates=True)
        self.average = Interval.of(point.F)

    def exactly_clipped(self) -> bool:
        """Whether every step is the theorem's step with no tolerance at all."""

        def exactly(steps: Steps[Any]) -> Truth:
            return steps.update(0.0)

        if not self.exactly_psd or self.ledger.kinks:
            return False
        # One counterexample is enough. The exact G is already known at the best iterate, and tr PN is cheap.
        best = self.ledger.step(self.ledger.best[0])
        if best.P.inner(best.N).sign().any():
            return False
        return all(stretch.holds(exactly) for stretch in self.ledger)

    def values(self) -> dict[str, Interval]:
        return {
            "F_best": Interval.of(self.ledger.best[1].F),
            "F_average": self.average / self.A,
            "W": self.W,
            "W_limit": self.limit,
            "A_T": Interval.of(self.A),
            "epsilon": self.sums.eps,
            "psd_shift": Interval.of(0) if self.exactly_psd else self.lift,
            "F_comparator": Interval.of(self.comparator.F),
            "R": self.R_squared.sqrt(),
            "ledger_bound": (self.R_squared + self.W) / (self.A * 2),
            "theorem_bound": (self.R_squared + self.limit) / (self.A * 2),
        }

    def trace(self) -> dict[str, Floats]:
        return {name: np.concatenate(parts) for name, parts in self._traces.items()} | {
            "Z": self.comparator.Z.floats()
        }


def _norms(rows: Floats) -> Floats:
    """Rounded, with no overflow or underflow in the squares."""
    top = np.abs(rows).max(axis=1)
    return np.asarray(top * np.linalg.norm(np.nan_to_num(rows / top[:, None]), axis=1))
