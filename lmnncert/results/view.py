"""What all results share."""

from dataclasses import dataclass
from enum import auto
from typing import Any, ClassVar, Self

from lmnn_verify.kernel.status import Verdict, Word, require_own
from lmnn_verify.numbers.interval import Interval


class Coq(Word):
    """What came of asking for the checker that is extracted from Coq."""

    ACCEPTED = auto()
    NOT_ACCEPTED = auto()
    NOT_RUN = auto()  #: Python did not certify, so there was nothing to accept


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class View:
    """An attribute that it lacks is that of its `proof`."""

    KIND: ClassVar[type]
    proof: Any
    coq: Coq | None = None  #: if the coq replay was asked for
    objection: str | None = None  #: why the proof is not to be relied on, such as that Coq did not accept it

    def __post_init__(self) -> None:
        require_own(self.KIND, self.proof)

    def __getattr__(self, name: str) -> Any:
        if name == "proof" or name.startswith("_") or not hasattr(self.proof, name):
            raise AttributeError(f"a {type(self).__name__} has no attribute {name!r}")
        return getattr(self.proof, name)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self

    @property
    def verdict(self) -> Verdict:
        verdict: Verdict = self.proof.verdict
        return Verdict.UNDECIDED if self.objection and verdict == Verdict.CERTIFIED else verdict

    @property
    def values(self) -> dict[str, Interval]:
        return dict(self.proof.values)


def decimals(values: dict[str, Interval]) -> dict[str, list[str]]:
    return {name: list(value.decimals()) for name, value in values.items()}
