"""Why a run is not certified, as a sentence: the step, the cause and, unless it is refuted, the remedy."""

from lmnn_verify.kernel.status import Cause, Finding
from lmnn_verify.kernel.tolerances import KINK_REACH, MISS_PARTS, SHIFT_PARTS
from lmnn_verify.kernel.verdict import CheckedRun
from lmnn_verify.numbers.interval import Interval

from ..text import count

MISS_SHARE = f"{100 / MISS_PARTS:g}%"


def _least(value: Interval) -> str:
    """The lower end of a number that is not negative."""
    return (-value).short().removeprefix("-")


def _missed(finding: Finding, proof: CheckedRun) -> str:
    t, figures, psd = finding.step, finding.figures, proof.outcomes["psd"].finding
    claim, miss = f"M_{t + 1} is not the projection of M_{t} - eta*G", figures["miss"]
    if figures["scale"].low <= 0:
        return f"{claim}, which is zero."
    residual = f"Residual {_least(miss / figures['scale'])}, tolerance {proof.setting.tolerance:g}."
    parts = [f"{claim}: it misses by {_least(miss)}.", residual]
    if figures["skew"].low > figures["allowed"].high:
        parts.append(
            f"M_{t + 1} is not symmetric: it differs from its transpose by {_least(figures['skew'] * 2)}."
        )
    if psd and psd.step == t + 1 and "eigenvalue" in psd.figures:
        parts.append(
            f"M_{t + 1} is not PSD: it has an eigenvalue of {psd.figures['eigenvalue'].short()} or less."
        )
    return " ".join(parts)


def sentence(finding: Finding, proof: CheckedRun) -> str:
    t, figures, precision = finding.step, finding.figures, proof.setting.precision
    in_float64 = "run the solver in float64, " * (precision != "float64")
    steps = count(proof.total.counts["untested"], "step")
    untested = f"No step is proved wrong, but rounding could hide a wrong solver in {steps}."
    match finding.cause:
        case Cause.LEMMA_FAILED:
            return (
                f"The inequality `{finding.check}` fails at step {t}. It is a lemma that holds for every "
                "run, so the fault lies in the checker or this machine. Try the mpmath replay, and report "
                "this run."
            )
        case Cause.MISSED:
            return _missed(finding, proof)
        case Cause.UNCHECKED:
            return f"The steps from {t:,} on were not checked, so nothing is proved. Run it again."
        case Cause.FAR_KINKS:
            return (
                f"Step {t} passes only if hinges over 1/{1 / KINK_REACH:,.0f} from their kink went the other "
                f"way. Rounding in {precision} can do that on this data, but so can a wrong margin. To tell "
                f"them apart, {in_float64}centre and standardise the columns, or start from a smaller M_0."
            )
        case Cause.UNRESOLVED:
            return (
                f"Step {t} misses the exact step by {_least(figures['miss'])} to {figures['miss'].short()}, "
                f"and the tolerance allows {figures['allowed'].short()}, which is too close to decide. "
                "Choose another tolerance."
            )
        case Cause.OVER_MARGIN:
            return (
                f"{untested} Those misses may change a squared distance by {figures['margins'].short()} in "
                f"all, which is over {MISS_SHARE} of the margin. To test the solver, {in_float64}standardise "
                "the columns, start from a smaller M_0, or take longer steps."
            )
        case Cause.OVER_MOVES:
            at_optimum = " If M_0 is already optimal, start elsewhere." * (figures["path"].low == 0)
            return (
                f"{untested} Those misses may add up to {figures['misses'].short()}, which is over "
                f"{MISS_SHARE} of all the exact moves, {_least(figures['path'])}. To test the solver, "
                f"{in_float64}standardise the columns, or take longer steps.{at_optimum}"
            )
        case Cause.OVER_EFFECT:
            return (
                "No step is proved wrong, but at these scales rounding could hide a wrong solver. The "
                f"misses may change a squared distance by {figures['effect'].short()} in all, which is over "
                f"half the margin. To test the solver, {in_float64}standardise the columns, or start from a "
                "smaller M_0."
            )
        case Cause.HARMFUL_SHIFT:
            name = f"M_{t}" if "best" in proof.not_psd else "The average"
            return (
                f"{name} is PSD only within the tolerance. Making it PSD takes its F from "
                f"{figures['F'].decimals(5)[0]} to {figures['lifted'].decimals(5)[1]}, and over "
                f"{100 / SHIFT_PARTS:g}% is more than rounding. Start from a PSD matrix, {in_float64}or "
                "standardise the columns."
            )
        case Cause.NOT_SHOWN_PSD:
            return f"No witness shows that M_{t} is PSD within the tolerance. Choose a larger tolerance."
        case Cause.OVER_LIMIT:
            return (
                f"By step {t}, rounding adds more to W than the theorem allows: W is up to "
                f"{figures['W'].decimals(5)[1]}, against a limit of {figures['limit'].decimals(5)[1]}. "
                f"So only the ledger bound is proved. To prove the theorem's, {in_float64}standardise the "
                "columns, or take longer steps."
            )
