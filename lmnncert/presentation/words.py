"""A checked run in plain words. Every number is rounded in the direction that keeps its sentence true."""

from lmnn_verify.kernel.results import Result
from lmnn_verify.kernel.tolerances import TOLERANCES

from ..text import count, wrap
from .rounding import at_least, at_most, enclosure

COVERED = "for every PSD Z, both the best iterate and the weighted average have"


def headline(result: Result) -> str:
    """The verdict, where it fell, and the finding."""
    failure = result.first_failure
    place = f" at step {failure.step} ({failure.check})" if failure else ""
    return f"{result.verdict}{place}: {finding(result)}"


def finding(result: Result) -> str:
    """The sentence that follows the verdict."""
    if result.certified:
        within = "" if result.checks["update"] == "proved" else " within tolerance"
        holds = "for this run" if result.checks["guarantee"] == "proved" else "up to rounding (see W)"
        return f"every step is the theorem's step{within}, and its guarantee holds {holds}."
    if result.first_failure:
        return result.first_failure.message
    return (
        f"only the first {result.steps_checked:,} of {count(result.run.T, 'step')} were checked, "
        "so nothing is proved. Run it again."
    )


def inequality(result: Result) -> str:
    """What was proved of all that is COVERED, or "" if nothing was."""
    if "W" not in result.values or result.verdict == "undecided":
        return ""
    # A smaller divisor only weakens the bound if the numerator is not negative.
    W = "0" if result.values["W"].high < 0 else at_most(result.values["W"], 4)
    return f"F - F(Z) <= (|M_0 - Z|^2 + {W}) / {at_least(result.values['A_T'] * 2, 4)}"


def meanings(result: Result) -> dict[str, str]:
    """What each check says of this run."""
    checks, values = result.checks, result.values
    said = {
        "psd": "every iterate and the average are PSD",
        "update": "each step clips the eigenvalues of M - eta*G",
        "gradient_bound": f"|G| <= B_data <= {at_most(values['B_data'])} at every step",
        "convexity": "F lies above each step's tangent",
        "descent": "each step obeys the distance inequality",
        "guarantee": "W <= B_data^2 * sum(eta^2)",
    }
    if checks["psd"] == "within_tolerance":
        said["psd"] += f" after adding {at_most(values['psd_shift'], 2)} * I"
    if checks["psd"] == "refuted":
        said["psd"] = "an iterate has a negative eigenvalue"
    if checks["update"] == "refuted":
        said["update"] = "a step is not the clipping of M - eta*G"
    if "W" in values and result.verdict != "undecided":
        W, limit = values["W"], values["W_limit"]
        figures = f"about {at_most(W)} against {at_least(limit)}"
        said["guarantee"] = {
            "proved": f"W <= B_data^2 * sum(eta^2), {figures}",
            "within_tolerance": f"W takes the place of B_data^2 * sum(eta^2), {figures}",
        }.get(checks["guarantee"], f"W > B_data^2 * sum(eta^2), {figures}")
    return said


def summary(result: Result) -> str:
    """One screen that says what was proved, and what was not."""
    blocks = [wrap(headline(result)) + (f"\n{wrap(result.diagnosis)}" if result.diagnosis else "")]
    said = meanings(result)
    rows = [
        f"  {name:<16}{status.replace('_', ' '):<18}{said[name]}" for name, status in result.checks.items()
    ]
    blocks.append("\n".join([*map(wrap, _settings(result)), *rows]))
    if bound := inequality(result):
        blocks.append(_figures(result))
        lead = "Proved" if result.certified else "Still proved, for any sequence"
        minimiser = "one exists" if result.minimiser == "exists" else "at mu = 1 there may be none"
        lines = [
            f"{lead}: {COVERED}",
            f"  {bound}",
            f"That covers every minimiser ({minimiser}).",
            f"Not proved: anything about F at the last iterate M_{result.run.T}, or about test error.",
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks)


def tolerance_warnings(result: Result) -> list[str]:
    """Reasons why passing `update` says less than usual. The proved bounds are not affected."""
    lines = []
    if result.tolerance > TOLERANCES[result.precision]:
        lines.append(f"That tolerance is looser than the default, {TOLERANCES[result.precision]:g}.")
    if short := result.steps_below_tolerance:
        lines.append(
            f"Warning: {short:,} of {count(result.run.T, 'step')} had an eta*G below the tolerance, so a "
            "wrong step would have passed there too. To test the solver, take longer steps or a smaller "
            "tolerance."
        )
    return lines


def _settings(result: Result) -> list[str]:
    problem = result.run.problem
    how = result.replay
    if how == "fast":
        how += f", {count(result.escalations, 'decision')} escalated"
    lines = [
        f"{count(result.run.T, 'step')} on {count(problem.n, 'row')} and {count(problem.d, 'feature')}, "
        f"mu = {problem.mu:g}.",
        f"Tolerance {result.tolerance:g} ({result.precision}). Replay: {how}.",
    ]
    lines += tolerance_warnings(result)
    if result.kinks:
        lines.append(
            f"Kinks: {count(result.kinks, 'hinge')} at rounding level went the other way, in "
            f"{count(len(result.kink_weights), 'step')}. W includes their cost."
        )
    if result.gamma_one_at_kinks:
        lines.append(
            "The solver takes gamma = 1 at exact kinks, where the theorem takes 0. Both are subgradients."
        )
    return lines


def _figures(result: Result) -> str:
    values = result.values
    rows = [
        (f"best iterate, M_{result.best_index}", enclosure(values["F_best"])),
        ("weighted average", enclosure(values["F_average"])),
    ]
    bounds = [("ledger bound", values["ledger_bound"])]
    if result.checks["guarantee"] == "proved":
        bounds.append(("theorem's bound", values["theorem_bound"]))
    if "F_star" in values:
        # The bounds are on F − F(Z), and the near-optimum Z is itself a little above inf F.
        excess = values["F_comparator"] - values["F_star"]
        table = [("", "F", "gap to the optimum, at most"), ("optimum", enclosure(values["F_star"]), "")]
        table += [
            (*row, at_most(values[gap])) for row, gap in zip(rows, ("gap_best", "gap_average"), strict=True)
        ]
        table += [(name, "", at_most(bound + excess)) for name, bound in bounds]
    else:
        # A best iterate that is not quite PSD is first moved into the cone.
        same = result.comparator == "best" and result.checks["psd"] == "proved"
        Z = "the best iterate" if same else "the comparator"
        table = [("", "F", f"F - F(Z) at most, for Z {Z}")]
        name = "comparator" if result.comparator == "given" else "comparator: best, made PSD"
        if not same:
            table.append((name, enclosure(values["F_comparator"]), ""))
        table += [(*row, "") for row in rows] + [(name, "", at_most(bound)) for name, bound in bounds]
    first, second = (max(len(row[column]) for row in table) + 3 for column in (0, 1))
    lines = [f"  {name:<{first}}{F:<{second}}{gap}".rstrip() for name, F, gap in table]
    if result.comparator == "best" and result.certified:
        lines.append("  For the proved gap to the optimum, add --comparator optimum.")
    return "\n".join(lines)
