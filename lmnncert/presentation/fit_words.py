"""A fitted model in plain words: what was proved of it, and what was only measured."""

from lmnn_verify.kernel.results import Result

from ..fits import Fit
from . import gap_words, words


def headline(fit: Fit) -> str:
    proof = fit.proof
    return words.headline(proof) if isinstance(proof, Result) else gap_words.headline(proof)


def summary(fit: Fit) -> str:
    proof = fit.proof
    return words.summary(proof) if isinstance(proof, Result) else gap_words.summary(proof)
