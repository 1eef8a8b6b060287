"""Who proved what, when the coq replay was asked for."""

from lmnn_verify.findings import Coq
from lmnn_verify.kernel.audit import Audit
from lmnn_verify.kernel.results import Bracket, Result

CHECKER = "lmnncert-verified, the checker extracted from Coq"


def note(result: Result | Bracket | Audit) -> str:
    """It is "" for the other replays, and where the reason already says that the checker did not accept."""
    if result.coq == Coq.NOT_RUN:
        return (
            f"This verdict and its figures come from Python alone: {CHECKER}, only confirms what is "
            "certified, so it was not run."
        )
    if result.coq != Coq.ACCEPTED:
        return ""
    if not isinstance(result, Result):
        return (
            f"Accepted by {CHECKER}. It proved each enclosure and the width. The remarks, such as whether a "
            "minimiser exists, are Python's."
        )
    origin = ", and that Z is the best iterate" if result.comparator == "best" else ""
    return (
        f"Accepted by {CHECKER}. It proved psd, update, guarantee, which iterate is best, and each bound and "
        f"value of F. The rest is Python's: the other three checks, remarks and warnings{origin}."
    )
