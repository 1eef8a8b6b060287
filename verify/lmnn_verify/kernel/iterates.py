"""Whether a run's iterates are PSD, and so whether its best iterate and its average are metrics."""

from typing import NamedTuple

import numpy as np

from ..input.problem import Run
from ..input.witnesses import Factor
from ..numbers.bounds import Bounds
from ..numbers.exact import Exact, stack
from ..numbers.interval import Interval
from ..objective.exact import Objective
from ..objective.matrices import Stored, Weighted
from .checks import Outcome
from .cone import PsdStatus, Shift, harmless_shift, psd_status, psd_witness, tightened
from .status import ACCEPTED, Cause, Finding, Status

NONE = Shift(Exact(0))


class Psd(NamedTuple):
    outcome: Outcome
    not_psd: tuple[str, ...]  #: those of "best" and "average" that are no metrics
    shifts: dict[int, Shift]  #: an iterate that is not listed needs none
    F_lifted: Interval  #: F at the best iterate, once it is shifted


class Candidates:
    """The best iterate and the average, which is PSD after the average of the shifts (lemma psd)."""

    def __init__(self, run: Run, objective: Objective, b: int, F_best: Interval, F_sum: Interval) -> None:
        self.run, self.objective, self.b, self.F_best, self.F_sum = (
            run,
            objective,
            b,
            F_best,
            F_sum,
        )  # A_T F(average)

    def psd(self, start: PsdStatus, shifts: dict[int, Shift], allowed: dict[int, Bounds]) -> Psd:
        """A step within its tolerance ends that near a PSD matrix. `allowed` lists the other steps."""
        run, finder, shifts = self.run, self.objective.finder, self._least(shifts)

        def outside(t: int) -> Outcome | None:
            found = start if t == 0 else None
            if t - 1 in allowed:
                found = psd_status(Stored(run.M[t]), allowed[t - 1], finder, self.objective.of)
            if found is None or found.status in ACCEPTED:
                return None
            figures = {} if found.eigenvalue is None else {"eigenvalue": found.eigenvalue}
            return Outcome(found.status, Finding(Cause.NOT_SHOWN_PSD, t, "psd", figures))

        lifted = sorted(t for t, shift in shifts.items() if not shift.size.known_zero())
        found = self._harmless(shifts)
        if (failure := next(filter(None, map(outside, lifted)), None)) and failure.finding:
            lacking = {"best": self.b in lifted and outside(self.b), "average": failure.finding.step < run.T}
            not_psd = tuple(name for name, lacks in lacking.items() if lacks or name in found.not_psd)
            return found._replace(outcome=failure, not_psd=not_psd)
        if found.not_psd:
            return self._harmless(
                shifts | {t: tightened(Stored(run.M[t]), shifts[t], finder) for t in lifted}
            )
        return found

    def _least(self, shifts: dict[int, Shift]) -> dict[int, Shift]:
        """Floats cannot show that a singular matrix is PSD. Exact tests go on until one fails."""
        proved = {}
        for t in sorted(shifts, key=lambda t: t != self.b):
            if not shifts[t].size.known_zero():
                witness = psd_witness(Stored(self.run.M[t]).exact, self.objective.finder)
                if not isinstance(witness, Factor):
                    break
                proved[t] = Shift(Exact(0), witness)
        return shifts | proved

    def _harmless(self, shifts: dict[int, Shift]) -> Psd:
        run, b, A_T = self.run, self.b, Exact.of(self.run.eta).sum()
        sizes = {t: shift.size for t, shift in shifts.items() if not shift.size.known_zero()}
        weighted = (stack(Exact(0), *sizes.values())[1:] * np.append(run.eta, 0)[list(sizes)]).sum()
        best, F_lifted = harmless_shift(
            self.objective, Stored(run.M[b]), shifts.get(b, NONE).size, self.F_best
        )
        average, sum_lifted = harmless_shift(self.objective, Weighted(run), weighted, self.F_sum, A_T)
        if best and average:
            return Psd(Outcome(Status.WITHIN_TOLERANCE if sizes else Status.PROVED), (), shifts, F_lifted)
        t, F, lifted = (run.T - 1, self.F_sum / A_T, sum_lifted / A_T) if best else (b, self.F_best, F_lifted)
        finding = Finding(Cause.HARMFUL_SHIFT, t, "psd", {"F": F, "lifted": lifted})
        not_psd = ("best",) * (not best) + ("average",) * (not average)
        return Psd(Outcome(Status.UNDECIDED, finding), not_psd, shifts, F_lifted)
