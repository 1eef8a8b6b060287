"""From the checker's verdict on a solver's answer to a failure."""

import numpy as np

from lmnn_verify.input.problem import Run
from lmnn_verify.kernel.status import Cause
from lmnn_verify.kernel.tolerances import TOLERANCES

from ..api.checking import verify
from ..presentation.headline import headline
from ..results import Result
from .answers import CERTIFY, RECORD, Answer, Failure
from .case import Step, norm


def judge(answer: Answer | Failure) -> Result | Failure | None:
    """The result if it is certified, and None if the problem can tell nothing of this solver."""
    if isinstance(answer, Failure):
        return answer
    if answer.run is None:
        return None
    result = verify(answer.run)
    if result.certified:
        return result
    causes = {outcome.finding.cause for outcome in result.outcomes.values() if outcome.finding}
    if answer.own_steps and causes == {Cause.OVER_EFFECT}:
        return None  # every step is right, but their sizes do not suit our problem's scale
    test = CERTIFY if answer.own_steps else RECORD
    if result.first_failure is None:
        cause = result.finding and result.finding.cause
        return Failure((result.verdict, cause), str(headline(result)), test, result=result)
    t, M = result.first_failure.step, answer.run.M
    if t in answer.aliased and not np.array_equal(M[t], M[t + 1]):
        text = (
            f"M_{t + 1} is wrong, and it is the same array as M_{t + 2}. If the loop updates M in place, "
            "each step overwrites the earlier ones: append M.copy()."
        )
        return Failure("aliased", text, test)
    return Failure((result.verdict, result.suspects), str(headline(result)), test, result=result)


@np.errstate(all="ignore")
def residual(run: Run) -> float:
    """The first miss that is over the tolerance, beside its step's scale; or 0. A quick look, in floats."""
    for t in range(run.T):
        try:
            step = Step.at(run, t)
        except np.linalg.LinAlgError:  # the run has overflowed
            return np.inf
        miss = norm(run.M[t + 1] - step.expected)
        if miss > TOLERANCES[run.precision] * step.scale:
            return miss / step.scale if step.scale else np.inf
    return 0.0
