"""Six points on which F gets ever closer to 1 and never reaches it."""

from dataclasses import dataclass
from fractions import Fraction

from ..api.optimum import optimum
from ..presentation.rounding import enclosure
from ..results import Bracket
from .page import columns, matrix
from .sample import Matrix, Sample, exact

SAMPLE = Sample([(0, 0), (1, 0), (0, 0), (0, 10), (1, 9), (1, 11)], "AABAAB", [(0, 1), (3, 4)], 1.0)


@dataclass(frozen=True)
class Found:
    valley: list[tuple[Matrix, Fraction]]  # PSD matrices, and F at each
    optima: dict[float, Bracket]  # by μ


def compute() -> Found:
    quarter, sizes = Fraction(1, 4), [Fraction(1, 10**n) for n in (0, 1, 2, 4, 6)]
    valley = [exact([[z, quarter], [quarter, 1 / (16 * z)]]) for z in sizes]
    optima = {
        mu: optimum(SAMPLE.points, list(SAMPLE.labels), targets=SAMPLE.targets, mu=mu)
        for mu in (0.5, 0.99, 0.9999, 1.0)
    }
    return Found([(M, SAMPLE.F(M)) for M in valley], optima)


def tell(found: Found) -> list[str]:
    def corner(bracket: Bracket) -> str:
        return f"about {(bracket.components[:, 1] ** 2).sum():.2g}" if bracket.minimiser == "exists" else "-"

    return [
        "The theorem begins 'suppose a minimiser M* exists'. F is convex and never negative, but so is "
        "exp(−x), which has no minimum. Can that happen here?",
        "Take the points (0,0) (1,0) (0,0) (0,10) (1,9) (1,11), with labels A A B A A B and targets 0→1 and "
        "3→4. At μ = 1 only the hinges count. Two of the four switch off when M₂₂ is large, which leaves",
        "    F(M) = 1 + M₁₁ + max(1 − 4M₁₂, 0).",
        "To reach 1 we need M₁₁ = 0 and M₁₂ ≥ 1/4. But a PSD matrix has M₁₁M₂₂ ≥ M₁₂², so it cannot have "
        "both. It can come close, if M₂₂ grows:",
        columns(("M", "F(M)"), *((matrix(M), f"1 + {F - 1}") for M, F in found.valley)),
        "So F tends to 1 and never gets there. The theorem's R = ‖M_0 − M*‖ has no meaning.",
        "For μ < 1 the pull on the targets charges for M₂₂, and a minimiser always exists. Watch it run away "
        "as μ nears 1:",
        columns(
            ("μ", "inf F, proved", "minimiser", "its M₂₂"),
            *(
                (f"{mu:g}", enclosure(bracket.values["F_star"], 6), bracket.minimiser, corner(bracket))
                for mu, bracket in found.optima.items()
            ),
        ),
        "This is why a certificate states the bound for every PSD matrix Z in the place of M*. That form "
        "needs no minimiser, and it covers each one that there is.",
    ]
