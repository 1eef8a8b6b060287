"""What is left of a result once its data are dropped."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from lmnn_verify.numbers.exact import Exact
from lmnn_verify.numbers.interval import Interval

NO_DATA = "the estimator was pickled without its training rows. To keep the proof, fit with keep_data=True"


@dataclass(frozen=True, eq=False, repr=False)
class Record:
    """What the checker said when an estimator was fitted. It is no proof: nobody can check it again.

    Its attributes are the keys of the result's JSON.
    """

    #: Plain numbers and strings: `json`, `headline`, `summary`, and the mantissas and exponents of `ends`.
    state: dict[str, Any]

    @staticmethod
    def of(result: Any, headline: str, summary: str) -> "Record":
        ends = {
            name: [(end.ints.item(), end.exp) for end in value.ends()]
            for name, value in result.values.items()
        }
        return Record({"json": result.to_json(), "headline": headline, "summary": summary, "ends": ends})

    def __getattr__(self, name: str) -> Any:
        if name == "state" or name.startswith("_"):
            raise AttributeError(name)
        known = {"certified": bool(self), "rests_on_bound": False} | self.to_json()
        if name not in known:
            raise AttributeError(f"this record has no {name}: {NO_DATA}")
        return known[name]

    def __bool__(self) -> bool:
        return bool(self.state["json"]["verdict"] == "certified")

    @property
    def values(self) -> dict[str, Interval]:
        return {
            name: Interval.between(Exact(*low), Exact(*high))
            for name, (low, high) in self.state["ends"].items()
        }

    def to_json(self) -> dict[str, Any]:
        return dict(deepcopy(self.state["json"]))

    def __repr__(self) -> str:
        return f"<Record, without its proof: {self.state['headline']}>"
