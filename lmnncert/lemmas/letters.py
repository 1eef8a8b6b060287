"""A student's letters, and the theorem's own. A name and a kind always give the same letter."""

import re

from lmnn_proofs import language
from lmnn_proofs.kernel.terms import Array, Shape, Term, Var
from lmnn_proofs.language import d, k, r
from lmnn_verify.input.errors import InputError

from .formulas import Formula, index_of, shaped

__all__ = ["B_data", "F", "G", "I", "h", "k", "letter", "matrix", "number", "r", "spelled", "vector"]

GREEK = {"alpha": "α", "eps": "ε", "eta": "η", "lam": "λ", "lambda": "λ", "mu": "μ"}

_LETTERS = {
    (var.name, var.shape, var.symmetric): Formula(var)
    for var in vars(language).values()
    if isinstance(var, Var)
}

I, B_data = Formula(language.I), Formula(language.B)


def spelled(name: str) -> str:
    return GREEK.get(name, name.replace("\N{MICRO SIGN}", "μ"))


def letter(name: str, shape: Shape, symmetric: bool) -> Formula:
    return _LETTERS.setdefault((name, shape, symmetric), Formula(Var(name, shape, symmetric)))


def _named(name: object) -> str:
    # A name such as "x + 1" or "x²" would make the printed statement say something else.
    if not isinstance(name, str) or not re.fullmatch("[A-Za-zα-ω][A-Za-z0-9]{0,19}", spelled(name)):
        raise InputError(
            f'a name is a letter and then letters or digits, such as "x" or "M2", not {name!r:.40}'
        )
    return spelled(name)


def number(name: str) -> Formula:
    """Any real number. number("mu") is the μ in F."""
    return letter(_named(name), (), False)


def vector(name: str, index: object = r) -> Formula:
    """Any vector of d numbers or, with the index k, of one number for each triple."""
    return letter(_named(name), (index_of(index).bound,), False)


def matrix(name: str, *, symmetric: bool = True) -> Formula:
    """Any symmetric d × d matrix, or any d × d matrix at all."""
    return letter(_named(name), (d, d), bool(symmetric))


def _argument(M: object, function: str) -> Term:
    at = shaped(M, (d, d), function)
    if k in at.free:  # the definition would capture it, and then mean something else than its print
        raise InputError(f"{function} has a k of its own, so it cannot take {M}, which depends on k")
    return at


def F(M: object) -> Formula:
    """LMNN's objective, for any data."""
    return Formula(language.F(_argument(M, "F")))


def G(M: object) -> Formula:
    """The theorem's subgradient of F at M."""
    return Formula(language.G(_argument(M, "G")))


def h(M: object) -> Formula:
    """What is inside the hinges of F(M): one number for each triple."""
    at = _argument(M, "h")
    return Formula(language.define("h ( $0 )", Array(k, language.h(at, k)), at))
