"""The lemma graph, laid out in rows. Its statements are printed from the objects that sympy checks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from lmnn_proofs import CHAPTERS, LEMMAS, Lemma
from lmnn_verify.facts import FACTS

GOALS = ("theorem", "guarantee")


@dataclass(frozen=True)
class Node:
    lemma: Lemma
    parents: tuple[str, ...]  # the lemmas that it uses, less those that it reaches through another
    users: tuple[str, ...]
    in_checker: str | None


@cache
def nodes() -> dict[str, Node]:
    return {
        name: Node(
            lemma,
            tuple(used for used in lemma.uses if used not in _ancestors(lemma.uses)),
            tuple(other for other in LEMMAS if name in LEMMAS[other].uses),
            FACTS.get(name),
        )
        for name, lemma in LEMMAS.items()
    }


def layers() -> list[list[str]]:
    """The goals in the last row, and each lemma that they need just above the first that uses it."""
    height = dict.fromkeys(GOALS, 0)
    for name in reversed(LEMMAS):
        if below := [height[user] for user in nodes()[name].users if user in height]:
            height[name] = max(below) + 1
    rows: list[list[str]] = []
    place: dict[str, float] = {}

    def above_users(name: str) -> float:
        """Few edges cross if each lemma stands over those that use it."""
        places = [place[user] for user in place if name in nodes()[user].parents]
        return sum(places) / max(len(places), 1)

    for level in range(max(height.values()) + 1):
        row = sorted((name for name in LEMMAS if height.get(name) == level), key=above_users)
        place |= {name: (k + 0.5) / len(row) for k, name in enumerate(row)}
        rows.insert(0, row)
    return rows


def asides() -> dict[str, list[str]]:
    """The other lemmas, by chapter."""
    needed = {*GOALS, *_ancestors(GOALS)}
    rest = {head: [x.name for x in chapter if x.name not in needed] for head, chapter in CHAPTERS.items()}
    return {head: names for head, names in rest.items() if names}


def _ancestors(names: Iterable[str]) -> set[str]:
    used = {used for name in names for used in LEMMAS[name].uses}
    return used | _ancestors(used) if used else used
