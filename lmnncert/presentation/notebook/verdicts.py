"""What was proved, as cards. The sentences and the rounding are those of the terminal's summary."""

from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket, Result
from lmnn_verify.numbers.interval import Interval

from ...text import count
from .. import coq_words, coverage, gap_words, words
from ..excess import bracket_of
from ..rounding import at_least, at_most, enclosure
from .card import BAD, DOUBTFUL, GOOD, LIMITED, NEUTRAL, Card
from .inputs import sizes

COLOURS = {"certified": GOOD, "refuted": BAD, "undecided": DOUBTFUL}
#: An audit's colour is that of its finding: "certified" only says that the gap is known well.
GRADES = {"near": GOOD, "above": DOUBTFUL, "far": BAD, "not_psd": BAD, "unknown": NEUTRAL}
MORE = "lmnncert.summary(...) says more."


def result_line(result: Result) -> str:
    failure, problem = result.first_failure, result.run.problem
    where = f" at step {failure.step} ({failure.check})" if failure else ""
    size = f"{count(result.run.T, 'step')} on {count(problem.n, 'row')} and {count(problem.d, 'feature')}"
    return f"<Result {result.verdict}{where}: {size}>"


def of_result(result: Result) -> Card:
    run, by_status = result.run, dict[str, list[str]]()
    for check, status in result.checks.items():
        by_status.setdefault(status.replace("_", " "), []).append(check)
    rows = [
        ("run", f"{count(run.T, 'step')}; {sizes(run.problem)}"),
        *((f"checks {status}", ", ".join(checks)) for status, checks in by_status.items()),
    ]
    notes = [result.diagnosis or "", coq_words.note(result), *words.tolerance_warnings(result)]
    notes += coverage.remarks(result)
    if inequality := words.inequality(result):
        rows += _figures(result)
        lead = "Proved" if result.certified else "Still proved, for any sequence"
        notes += [
            words.no_gap(result),
            f"{lead}: {words.COVERED}",
            inequality,
            f"Not proved: anything about F at the last iterate M_{run.T}, or about test error. {MORE}",
        ]
    return Card(words.headline(result), rows, notes, COLOURS[result.verdict])


def _figures(result: Result) -> list[tuple[str, str]]:
    values = result.values
    rows = [("optimum, inf F", enclosure(values["F_star"]))] if "F_star" in values else []
    for key, name in (("best", f"best iterate, M_{result.best_index}"), ("average", "weighted average")):
        said = f"F = {enclosure(values[f'F_{key}'])}"
        if key in result.not_psd:
            said += ", but it is not shown to be PSD"
        elif "F_star" in values:
            said += f", at most {at_most(values[f'gap_{key}'])} above the optimum"
        rows.append((name, said))
    if "F_star" in values:
        bounds = words.bounds(result).items()
        rows += [(words.BOUNDS[key], f"both are at most {bound} above the optimum") for key, bound in bounds]
    return rows


def of_gap(result: Bracket | Audit) -> Card:
    notes = [coq_words.note(result), " ".join(gap_words.remarks(result))]
    if isinstance(result, Audit):
        colour = BAD if result.first_failure else GRADES[gap_words.grade(result)]
        notes += [gap_words.JUDGED_BY_F] if gap_words.has_gap(result) else []
    else:
        colour = COLOURS[result.verdict]
    if colour == GOOD and bracket_of(result).rests_on_bound:
        colour = LIMITED
    rows = [("problem", sizes(result.problem)), *gap_words.figures(result)]
    return Card(gap_words.headline(result), rows, [*notes, "Not proved: anything about test error."], colour)


def of_interval(value: Interval) -> Card:
    return Card("Bounds on a number", [("at least", at_least(value, 20)), ("at most", at_most(value, 20))])
