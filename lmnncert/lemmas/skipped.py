"""Finds each `lemma(...)` of a file that was not checked, so that silence is never taken for a proof."""

import ast
from collections.abc import Iterator, Mapping, Sequence, Set
from itertools import pairwise
from typing import Any

from .judging import Call, lemma

NO_AT = "without an @ before `lemma`, and a function below it, nothing is checked"


def skipped(
    path: str,
    tree: ast.Module,
    names: Mapping[str, Any],
    calls: Sequence[Call],
    failed: Set[tuple[str, int | None]],
) -> list[str]:
    """An error for each. `failed` has the file and line of every frame of the errors already reported."""
    broken = {line for file, line in failed if file == path}
    ran = {call.line for call in calls if call.file == path}
    said = {(call.file, call.line): NO_AT for call in calls if not call.checked}
    said = {place: why for place, why in said.items() if place not in failed}
    for node, around in _written(tree, names):
        if broken & _lines(node):
            continue
        if not ran & _lines(node):
            said[path, node.lineno] = f"this lemma was not checked: {_why(around, broken)}"
        elif (path, node.lineno) in said and node in getattr(around[-1], "decorator_list", ()):
            said[path, node.lineno] = "this lemma was not checked: it raised an error, which was caught"
    return [f"{file}, line {line}: {why}" for (file, line), why in sorted(said.items())]


def _lines(node: ast.expr | ast.stmt) -> set[int]:
    return set(range(node.lineno, (node.end_lineno or node.lineno) + 1))


def _written(tree: ast.Module, names: Mapping[str, Any]) -> Iterator[tuple[ast.expr, tuple[ast.stmt, ...]]]:
    """Each call of `lemma` and each bare `@lemma`, with the statements around it, outermost first."""
    names = {"lemma": lemma, **names}  # it may be imported only where nothing ran
    queue: list[tuple[ast.AST, tuple[ast.stmt, ...]]] = [(tree, ())]
    for node, around in queue:
        inside = (*around, node) if isinstance(node, ast.stmt) else around
        queue += [(child, inside) for child in ast.iter_child_nodes(node)]
        if isinstance(node, ast.Call) and _is_lemma(node.func, names):
            yield node, inside
        yield from ((bare, inside) for bare in getattr(node, "decorator_list", ()) if _is_lemma(bare, names))


def _is_lemma(node: ast.expr, names: Mapping[str, Any]) -> bool:
    match node:
        case ast.Name(name):
            return names.get(name) is lemma
        case ast.Attribute(ast.Name(module), "lemma") if module in names:
            return getattr(names[module], "lemma", None) is lemma
        case ast.Attribute(ast.Name("lemmas") | ast.Attribute(_, "lemmas"), "lemma"):
            return True
    return False


def _why(around: Sequence[ast.stmt], broken: Set[int | None]) -> str:
    """The likely reason that the last of these nested statements never ran."""
    for outer, inner in pairwise(around):
        block = getattr(outer, "body", [])
        for before in block[: block.index(inner)] if inner in block else ():
            if isinstance(before, ast.Return):
                return f"it comes after the return at line {before.lineno}. Is it indented too far?"
    if broken & _lines(around[0]):
        return "an error came before it"
    for outer in reversed(around[:-1]):
        if isinstance(outer, ast.FunctionDef | ast.AsyncFunctionDef):
            return f"it is inside {outer.name}, which was never called or did not reach it"
    return "it is in a branch or a loop that did not run"
