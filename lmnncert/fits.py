"""What a fit gives: the map L, what was proved of it, and what was only measured."""

from dataclasses import dataclass
from typing import Any

from lmnn_verify.input.arrays import Floats, Indices
from lmnn_verify.kernel.status import Verdict

from .results import Audit, Bracket, Result


@dataclass(frozen=True, eq=False)
class Validation:
    """What early stopping measured. The errors are those of a k-NN vote among the training part."""

    rows: Indices  #: those that were held out
    k: int
    step: int  #: the chosen iterate is M_step
    steps: int  #: how many were tried
    isotropic: bool  #: whether the chosen run starts at c·I, and not at the solver's start for uneven columns
    error: float  #: of the model. These rows chose it, so new rows may fare worse.
    euclidean_error: float

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"rows": len(self.rows)}


@dataclass(frozen=True, eq=False)
class Fit:
    components: Floats  #: L
    certificate: Bracket | Result  #: of the optimum; with early stopping, of the run on the training part
    audit: Audit | None = None  #: of a low-rank L against the optimum
    validation: Validation | None = None
    stopped: bool = False  #: whether a time limit or Ctrl-C ended the descent, or the search at low rank

    @property
    def proof(self) -> Bracket | Audit | Result:
        """What is proved of this model. The bracket alone would pass a low-rank L off as the optimum."""
        return self.certificate if self.audit is None else self.audit

    @property
    def verdict(self) -> Verdict:
        return self.proof.verdict

    @property
    def method(self) -> str:
        if self.validation is not None:
            return "early_stopping"
        return "optimum" if self.audit is None else "low_rank"

    def to_json(self) -> dict[str, Any]:
        return self.proof.to_json() | {
            "method": self.method,
            "dimensions": len(self.components),
            "stopped": self.stopped,
            "validation": self.validation and self.validation.to_json(),
        }
