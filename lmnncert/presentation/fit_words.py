"""A fitted model in plain words: what was proved of it, and what was only measured."""

from dataclasses import replace

from lmnn_solver.advice import option

from ..fits import Fit, Validation
from ..results import Audit, Result
from ..text import count, wrap
from . import gap_words, words
from . import headline as first
from .summary import summary as summary_of


def headline(fit: Fit) -> str:
    """Only the optimum is called certified outright. Of any other model, that would say too much."""
    proof = fit.proof
    if isinstance(proof, Result):
        assert fit.validation is not None
        chosen = f"Stopped early, at M_{fit.validation.step}"
        if proof.certified:
            return f"{chosen}. The run is proved to follow the theorem. The model may be far from optimal."
        return f"{chosen}. The run is {first.headline(proof)}"
    if isinstance(proof, Audit):
        found = first.headline(proof)
        return str(replace(found, claim=f"in {count(len(fit.components), 'dimension')}, {found.claim}"))
    return str(first.headline(proof))


def cut_short(fit: Fit) -> str:
    """That a search other than the optimum's was ended before its time, or "" if none was."""
    if not fit.stopped:
        return ""
    search = "descent" if fit.validation else f"search in {count(len(fit.components), 'dimension')}"
    return f"The {search} was cut short, so more time may give a better model."


def summary(fit: Fit) -> str:
    """One screen."""
    proof = fit.proof
    if isinstance(proof, Result):
        assert fit.validation is not None
        blocks = _early(proof, fit.validation, len(fit.components))
    elif isinstance(proof, Audit):
        blocks = _low_rank(proof, len(fit.components))
    else:
        return summary_of(proof)
    return "\n\n".join(filter(None, [wrap(headline(fit)), wrap(cut_short(fit)), *blocks]))


def _low_rank(audit: Audit, rank: int) -> list[str]:
    problem = audit.problem
    setting = (
        f"{count(problem.n, 'row')}, {count(problem.d, 'feature')}, "
        f"{count(len(problem.targets), 'target pair')}, mu = {problem.mu:g}."
    )
    table = [setting, *(f"  {name:<27}{number}" for name, number in gap_words.figures(audit))]
    rival = f"that no map to {count(rank, 'dimension')} has a lower F, or " if rank < problem.d else ""
    closing = [
        " ".join(["The optimum may use any number of dimensions.", *gap_words.remarks(audit)]),
        f"Not proved: {rival}anything about test error.",
    ]
    return ["\n".join(table), "\n".join(map(wrap, closing))]


def _early(result: Result, held: Validation, rank: int) -> list[str]:
    run, chosen = result.run, f"M_{held.step}"
    problem = run.problem
    table = [
        f"Trained on {count(problem.n, 'row')}, with {count(problem.d, 'feature')}, "
        f"{count(len(problem.targets), 'target pair')} and mu = {problem.mu:g}.",
        f"Measured on the {count(len(held.rows), 'row')} held out to choose among "
        f"{count(held.steps, 'iterate')}:",
        f"  {f'{held.k}-NN error, Euclidean':<27}{held.euclidean_error:.1%}",
        f"  {f'{held.k}-NN error, this model':<27}{held.error:.1%}",
        "Those rows chose the model, so new rows may fare worse.",
    ]
    start = "a multiple of I"
    if not held.isotropic:
        start = "a rough fit, since the columns' scales are very uneven"
    made = f"a factor of {chosen}, rounded to floats"
    if rank < problem.d:
        made = f"{chosen} cut to {count(rank, 'dimension')}, and the proof does not cover that cut"
    closing = [f"The run has {count(run.T, 'step')}, and M_0 is {start}. The model is {made}."]
    if not held.isotropic:
        closing[0] += f" With {option('--standardize')}, the descent can move every column's weight."
    if result.certified:
        found = first.headline(result)
        closing.append(
            " ".join([f"Proved, on the training rows: {found.claim}", *found.caveats, found.guarantee])
        )
        closing += words.tolerance_warnings(result)
    closing.append("Not proved: that the model is near the optimum, or anything about test error.")
    return ["\n".join(table), "\n".join(map(wrap, closing))]
