"""A bracket or an audit in plain words. Each number is rounded so that its sentence stays true."""

from lmnn_solver.advice import option
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket
from lmnn_verify.kernel.tolerances import TRACE_ROOM, WIDTH_FLOOR
from lmnn_verify.numbers.interval import Interval

from ..text import count, wrap
from . import coq_words
from .excess import among, beyond, bracket_of, excess, grade, has_gap, percent, size
from .rounding import at_least, at_most, enclosure, is_one_number

__all__ = [
    "details",
    "excess",
    "figures",
    "finding",
    "grade",
    "has_gap",
    "headline",
    "percent",
    "remarks",
    "summary",
]

DIGITS = 12
JUDGED_BY_F = (
    "The model is judged by F, with these targets and this mu, whatever its trainer minimised. PyLMNN "
    "squares the hinge, mlpack keeps only the nearest impostors, and metric-learn breaks ties between "
    "targets its own way, so their gaps include that difference."
)


def headline(result: Bracket | Audit) -> str:
    """The verdict, any check that failed, and the finding. An audit's "certified" would read as praise."""
    if isinstance(result, Audit) and result.verdict == "certified":
        said = finding(result)
        return said[0].upper() + said[1:]
    check = f" ({result.first_failure.check})" if result.first_failure else ""
    return f"{result.verdict}{check}: {finding(result)}"


def finding(result: Bracket | Audit) -> str:
    """The sentence that follows the verdict."""
    if result.first_failure:
        return f"{result.first_failure.message}."
    if result.reason:
        return result.reason
    where, bounded = _equals(result.values["F_star"], DIGITS), bracket_of(result).rests_on_bound
    if isinstance(result, Audit):
        if has_gap(result):
            said = f"the model's objective is {size(result, bounded=bounded)}."
            return f"{said} {beyond(result)}" if bounded else said
        if result.psd == "undecided":
            return "no witness shows that M is PSD within the tolerance, so no gap can be given."
        return f"the optimum {where}, but no gap can be given: M is not quite PSD, and its F is lower."
    if bounded:
        within = _equals(result.values["F_star_bounded"], DIGITS)
        return f"{among(result)}, the optimum {within}. {beyond(result)}"
    if result.verdict == "certified":
        return f"the optimum, inf F, {where}."
    return f"the optimum, inf F, {where}, but that is wider than was asked."


def figures(result: Bracket | Audit) -> list[tuple[str, str]]:
    """The proved numbers, as rows of a table."""
    values = result.values
    if result.reason:  # the two checkers do not agree on them
        return []
    if isinstance(result, Audit) and result.psd == "refuted":
        return [("model, F(M)", enclosure(values["F_model"], DIGITS))]
    rows = [("optimum, inf F", enclosure(values["F_star"], DIGITS))]
    if isinstance(result, Audit):
        rows.insert(0, ("model, F(M)", enclosure(values["F_model"], DIGITS)))
        if has_gap(result):
            rows.append(("gap, F(M) - inf F", _gap(values["gap"])))
    width, asked = f"{at_most(values['width'], 2)} or less", f" (asked for {bracket_of(result).gap:g})"
    if "F_star_bounded" not in values:
        return [*rows, ("bracket's relative width", width + asked)]
    rows += [
        ("bracket's relative width", width),
        ("trace limit", at_least(values["trace_limit"])),
        ("optimum within the limit", enclosure(values["F_star_bounded"], DIGITS)),
    ]
    if isinstance(result, Audit) and has_gap(result):
        rows.append(("gap to that optimum", _gap(values["gap_bounded"])))
    return [*rows, ("that bracket's width", f"{at_most(values['width_bounded'], 2)} or less{asked}")]


def _gap(gap: Interval) -> str:
    return enclosure(gap, 6) if gap.low >= 0 else f"{at_most(gap, 6)} or less"


def remarks(result: Bracket | Audit) -> list[str]:
    """What the numbers rest on, and what they do not say."""
    if result.reason:
        return ["The figures in the JSON are Python's, and are not confirmed."]
    bracket, said = bracket_of(result), []
    if isinstance(result, Audit):
        if result.psd == "within_tolerance":
            said.append(_nearly_psd(result))
        if result.psd == "undecided":
            said.append(f"To decide it, {_other_ways(result)}.")
        if result.witness is not None and len(result.witness) <= 8:
            said.append(f"Witness: v'Mv < 0 for v = {result.witness.tolist()}.")
        elif result.witness is not None:
            said.append(f"{option('--json')} gives the witness, a vector v with v'Mv < 0.")
        if result.psd == "refuted":
            return [
                *said,
                "So M is no metric, and no gap can be given. If it was only rounded when it was saved, save "
                f"more digits, {_other_ways(result)}.",
            ]
    if bracket.rests_on_bound:
        said.append(
            f"The trace of M is the sum of its diagonal. The limit is at least {TRACE_ROOM:,} times that of "
            "the best metric found."
        )
        said.extend(bracket.notes)
    elif bracket.lower.low > 0:
        weights = count(len(bracket.weights), "hinge")
        said.append(f"The lower end is proved by dual weights on {weights}, the upper by a PSD matrix.")
    else:
        said.append("The lower end is just F >= 0. The upper end is proved by a PSD matrix.")
    if bracket.bounded and not bracket.bounded.roomy:
        said.append(
            "The trace limit is so tight that it may shut out good metrics, so no verdict rests on it."
        )
    if (bracket.bounded.lower if bracket.bounded else bracket.lower).low < WIDTH_FLOOR:
        said.append(f"So near 0, the width is taken relative to {WIDTH_FLOOR:g}.")
    if bracket.verdict == "undecided":
        said.append(
            f"The bracket is proved all the same, and a larger {option('--gap')} would have accepted it."
        )
        said.extend(bracket.notes)
    said.append(
        "A minimiser exists."
        if result.minimiser == "exists"
        else "Whether a minimiser exists is unknown: at mu = 1 the optimum may never be reached."
    )
    return said


def summary(result: Bracket | Audit) -> str:
    """One screen that says what was proved of the optimum or of a model, and what was not."""
    return f"{wrap(headline(result))}\n\n{details(result)}"


def details(result: Bracket | Audit) -> str:
    """All of the summary but its headline."""
    problem, rows = result.problem, figures(result)
    setting = (
        f"{count(problem.n, 'row')}, {count(problem.d, 'feature')}, "
        f"{count(len(problem.targets), 'target pair')}, mu = {problem.mu:g}."
    )
    table = "\n".join([setting, *(f"  {name:<27}{number}" for name, number in rows)])
    closing = [" ".join(remarks(result))]
    if isinstance(result, Audit) and has_gap(result):
        closing.append(JUDGED_BY_F)
    closing.append("Not proved: anything about test error.")
    blocks = [wrap(coq_words.note(result)), table, "\n".join(map(wrap, closing))]
    return "\n\n".join(filter(None, blocks))


def _other_ways(audit: Audit) -> str:
    tolerance = f"{option('--tolerance')} from {audit.model.tolerance:g}"
    return f"give L as {option('--components')}, or raise {tolerance}"


def _nearly_psd(audit: Audit) -> str:
    model, shift = audit.model, at_most(audit.values["shift"], 2)
    if model.tolerance > model.rounding:
        how = f"within a tolerance of {model.tolerance:g}, looser than the default of {model.rounding:g}"
    else:
        how = f"up to rounding (tolerance {model.tolerance:g})"
    return f"M is proved PSD only {how}: after adding {shift} * I. F is evaluated at M as it was given."


def _equals(value: Interval, digits: int) -> str:
    shown = enclosure(value, digits)
    return f"is {shown}" if is_one_number(value, digits) else f"lies in {shown}"
