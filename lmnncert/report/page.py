"""The page."""

import html
import json
from collections.abc import Callable

from lmnn_verify.audit import Audit
from lmnn_verify.bracket import Bracket
from lmnn_verify.result import Result

from ..text import plain


def render(result: Result | Bracket | Audit, title: str | None, progress: Callable[[int, int], None]) -> str:
    name, values = html.escape(plain(title or "")), html.escape(json.dumps(result.to_json(), indent=2))
    return f"<!doctype html><meta charset=utf-8><title>{name}</title><h1>{result.verdict}</h1><pre>{values}</pre>"
