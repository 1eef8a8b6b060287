"""The part that each column plays: label, feature, index, or none."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from lmnn_solver.advice import option
from lmnn_verify.input import limits
from lmnn_verify.input.errors import InputError

from .cells import is_missing, is_number
from .labels import has_fraction, unlike_classes
from .model import Options, listed, quote

_LABEL = re.compile(r"(class[ _.]?)?labels?|class(es)?|targets?|species|category|y", re.IGNORECASE)
_INDEX = re.compile(
    r"unnamed: ?\d+(\.\d+)?|\.\.\.1|#|index|idx|"
    r"(row|sample|record)?[ _.]?(id|no\.?|nr\.?|number)|row ?(names?)?",
    re.IGNORECASE,
)
#: What R, pandas and readr put above R's row names.
_FROM_R = re.compile(r"|unnamed: ?0|\.\.\.1|row[ _.]?names?", re.IGNORECASE)
_ID_ENDING = re.compile(r".+([ _.](?i:id)|[a-z]I[dD])")


def index_or_not() -> str:
    return f"pass {option('--index')} to leave it out, or {option('--no-index')} to keep it as a feature"


def is_label_name(name: str) -> bool:
    return bool(_LABEL.fullmatch(name.strip()))


def is_identifier_name(name: str) -> bool:
    return bool(_ID_ENDING.fullmatch(name))


def are_resampled(cells: Sequence[str]) -> bool:
    """Whether these are R's names for rows that were drawn with replacement: 7, then 7.1, then 7.2."""
    names = {cell.strip() for cell in cells}
    copies = [name for name in names if "." in name]
    if len(names) < len(cells) or not all(re.fullmatch(r"[1-9][0-9]*(\.[1-9][0-9]{0,5})*", v) for v in names):
        return False
    # Each copy follows the one before, unless some rows were taken out afterwards.
    parts = (name.rpartition(".") for name in copies)
    earlier = sum((row if copy == "1" else f"{row}.{int(copy) - 1}") in names for row, _, copy in parts)
    return 2 * earlier > len(copies)


@dataclass(frozen=True)
class Roles:
    label: int
    features: list[int]
    empty: list[int]
    index: list[int]


class Columns:
    """A table's columns. `sample(c)` gives the first cells of column c, as text."""

    def __init__(self, names: Sequence[str] | None, width: int, sample: Callable[[int], list[str]]) -> None:
        self.headed = names is not None
        self.names = list(names or [""] * width)
        self.sample = sample
        #: The columns that the format declares to hold categories, and to name the rows.
        self.nominal: Collection[int] = ()
        self.row_names: Collection[int] = ()
        #: The columns whose format tells a null from text. Their gaps are "", and any word among `nulls`.
        self.typed: Collection[int] = ()
        self.nulls: Collection[str] = ()

    def name(self, c: int) -> str:
        return self.names[c] or f"column {c + 1}"

    def place(self, c: int) -> str:
        return f"column {c + 1}" + (f" ({quote(self.names[c])})" if self.names[c] else "")

    def argument(self, flag: str, c: int) -> str:
        """The option that names column c."""
        name = self.names[c]
        return option(flag, name if 0 < len(name) < 40 and self.names.count(name) == 1 else c + 1)

    def aside(self, advice: str) -> str:
        """How to undo a guess, to follow its note."""
        return f"({advice})"

    def doubt_counter(self, c: int, notes: list[str]) -> None:
        raise InputError(f"{self.place(c)} counts the rows, like an index: {index_or_not()}")

    def find(self, wanted: str | int, flag: str) -> int:
        """By name, then by name in any case, then by position from 1."""
        text = " ".join(str(wanted).split())
        if isinstance(wanted, str) and text:
            for fold in (str, str.casefold):
                found = [c for c, name in enumerate(self.names) if fold(name) == fold(text)]
                if len(found) == 1:
                    return found[0]
                if found:
                    places = listed(c + 1 for c in found)
                    raise InputError(f"{option(flag)} {quote(text)} fits columns {places}: give its number")
        if re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= len(self.names):
            return int(text) - 1
        known = f"one of {listed(map(quote, self.names))}, or " if self.headed else ""
        raise InputError(
            f"{option(flag)} {quote(text)} is not a column: give {known}a number from 1 to {len(self.names)}"
        )

    def roles(self, options: Options, notes: list[str]) -> Roles:
        dropped = {self.find(wanted, "--drop") for wanted in options.drop}
        label = None if options.label is None else self.find(options.label, "--label")
        if label in dropped:
            raise InputError(
                f"{self.place(label)} is named by both {option('--label')} and {option('--drop')}"
            )
        if dropped:
            notes.append(f"left out, as asked: {listed(map(self.place, sorted(dropped)))}")
        rest = [c for c in range(len(self.names)) if c not in dropped and c != label]
        empty = [c for c in rest if not self.names[c] and not any(map(str.strip, self.sample(c)))]
        if empty:
            notes.append(f"skipped, with no name and no values: {listed(map(self.place, empty))}")
        rest = sorted(set(rest) - set(empty))
        index = []
        if options.index is not False and len(rest) + (label is not None) > 2:
            index = [c for c in rest if self.is_index(c, first=c == rest[0], asked=options.index)]
            for c in index:
                move = self.aside(f"{option('--no-index')} keeps it")
                notes.append(f"skipped {self.place(c)}, an index {move}")
                rest.remove(c)
        elif options.index:
            raise InputError(f"{option('--index')} would leave no feature beside the label")
        if len(rest) + (label is not None) < 2:
            raise InputError(
                "it has only one column to use, and a label and at least one feature are needed: "
                f"check {option('--separator')} and {option('--drop')}"
            )
        if label is None:
            label = self._label(rest, notes)
            rest.remove(label)
            if not self.headed and label == len(self.names) - 1:
                move = self.aside(f"{option('--label', 1)} takes the first")
                notes.append(f"took the last column as the label {move}")
        for c in rest:
            if is_identifier_name(self.names[c]):
                move = self.aside(f"{self.argument('--drop', c)} leaves it out")
                notes.append(f"warning: {self.place(c)} is named like an identifier, but is a feature {move}")
        limits.require("features", len(rest), limits.FEATURES)
        return Roles(label, rest, empty, index)

    def is_index(self, c: int, *, first: bool, asked: bool | None) -> bool:
        if (asked and first and not self.row_names) or c in self.row_names:
            return True
        if not (_INDEX.fullmatch(self.names[c]) or (first and self.headed and not self.names[c])):
            return False
        cells = [cell.strip() for cell in self.sample(c)]
        if first and _FROM_R.fullmatch(self.names[c]) and are_resampled(cells):
            return True
        if self.names[c] and any(map(has_fraction, cells)):
            return False  # a measurement, such as a refractive index
        if len(set(cells)) == len(cells) and not any(map(has_fraction, cells)):
            return True
        other = f"pass {self.argument('--drop', c)}, or {option('--no-index')} to keep it"
        move = index_or_not() if first else other
        raise InputError(f"{self.place(c)} is headed like an index, but its values are not like one: {move}")

    def _label(self, columns: list[int], notes: list[str]) -> int:
        """The last column, unless it cannot be the label and just one other can."""
        last = columns[-1]
        if is_label_name(self.names[last]):
            return last
        named = self.named_like_labels(columns[:-1])
        if not unlike_classes(self.sample(last)):
            if named:
                raise InputError(
                    f"the label is the last column by default, but {self.place(named[0])} is named like one: "
                    f"pass {self.argument('--label', named[0])} or {self.argument('--label', last)}"
                )
            if not all(map(is_number, self.sample(last))):
                return last
        others = named or [c for c in columns[:-1] if self._is_words(c)]
        if len(others) == 1 and unlike_classes(self.sample(last)):
            notes.append(
                f"took {self.place(others[0])} as the label, since the last column does not hold classes "
                + self.aside(f"{option('--label')} chooses another")
            )
            return others[0]
        return last

    def named_like_labels(self, columns: list[int]) -> list[int]:
        """Those of `columns` that have a label's name, and could hold classes."""
        coordinates = "x" in map(str.lower, self.names)
        named = [c for c in columns if is_label_name(self.names[c])]
        named = [c for c in named if not (coordinates and self.names[c].lower() == "y")]
        return [c for c in named if not unlike_classes(self.sample(c))]

    def _is_words(self, c: int) -> bool:
        cells = self.sample(c)
        return not any(is_number(cell) or is_missing(cell) for cell in cells) and not unlike_classes(cells)
