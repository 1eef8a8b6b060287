"""The mutants of a source file: mutmut's operators and a few more, applied to every node.

`mutmut run` leaves out decorated functions, class bodies and module constants, which hold most of the checks.
"""

import hashlib
import re
from collections import Counter

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider
from mutmut.mutation.mutators import mutation_operators, operator_arg_removal

#: Other capitals test nothing that other letters do not. `defaulted` keeps the subtle lost arguments.
LEFT_OUT = ("string.lower", "string.upper", "argument.removal")
PAIRS = [("all", "any"), ("min", "max"), ("minimum", "maximum"), ("argmin", "argmax"), ("low", "high")]
PAIRS += [("ROUND_FLOOR", "ROUND_CEILING")]
OPPOSITE = dict(PAIRS) | {b: a for a, b in PAIRS} | {"UNKNOWN": "TRUE", "FALSE": "TRUE", "TRUE": "UNKNOWN"}


def defaulted(call):
    """mutmut's lost arguments, where a default can take their place: the last one, or one with a keyword."""
    for mutated in operator_arg_removal(call):
        (lost,) = [argument for argument in call.args if argument not in mutated.args]
        if len(mutated.args) < len(call.args) and (lost.keyword or lost is call.args[-1]):
            yield mutated


def opposite(node):
    if node.value in OPPOSITE:
        yield node.with_changes(value=OPPOSITE[node.value])


def dropped(node):
    """A lost statement, term, factor, condition or absolute value."""
    if isinstance(node, cst.Raise | cst.AugAssign) or (
        isinstance(node, cst.Expr) and not isinstance(node.value, cst.BaseString | cst.Ellipsis)
    ):
        yield cst.Pass()
    elif isinstance(node, cst.BooleanOperation) or (
        isinstance(node, cst.BinaryOperation)
        and isinstance(node.operator, cst.Add | cst.Subtract | cst.Multiply | cst.BitAnd | cst.BitOr)
    ):
        yield from (node.left, node.right)
    elif isinstance(node, cst.Call) and getattr(node.func, "attr", node.func).deep_equals(cst.Name("abs")):
        yield node.args[0].value.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


OPERATORS = [entry for entry in mutation_operators if entry[1] not in LEFT_OUT]
OPERATORS += [(cst.Call, "argument.removal", defaulted)]
# mutmut turns `*` into `/`, which exact numbers lack, and never removes a check or confuses two ends.
OPERATORS += [(cst.Name, "extra.opposite", opposite), (cst.CSTNode, "extra.dropped", dropped)]


def _nodes(node, scope=(), function=None):
    """Each node outside annotations and imports, with its scope and the outermost function that runs it."""
    if isinstance(node, cst.Annotation | cst.Import | cst.ImportFrom):
        return
    yield node, ".".join(scope), function
    if isinstance(node, cst.ClassDef | cst.FunctionDef) and function is None:
        scope = (*scope, node.name.value)
    for child in node.children:
        if isinstance(node, cst.ClassDef | cst.FunctionDef | cst.Param) and child is node.name:
            continue
        runs = isinstance(node, cst.FunctionDef) and child is node.body
        yield from _nodes(child, scope, function or (node if runs else None))


def _digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _shared(old, new):
    """The length of the common start."""
    pairs = list(zip(old, new, strict=False))
    return next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))


def _change(old, new):
    """The words that differ, in a little of their line."""
    old, new = (re.findall(r"\w+|[-+*/<>=!&|]+|.", " ".join(text.split())) for text in (old, new))
    a = _shared(old, new)
    b = _shared(old[a:][::-1], new[a:][::-1])
    was, now = ("".join(words[a : len(words) - b]) for words in (old, new))
    was, now = (text if len(text) <= 50 else f"{text[:34]}…{text[-15:]}" for text in (was, now))
    return f"{''.join(old[:a])[-24:]}«{was}→{now}»{''.join(old[len(old) - b :])[:14]}".strip()


def mutants(file, source):
    wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    positions, code = wrapper.resolve(PositionProvider), wrapper.module.code_for_node
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))
    seen, names, contexts = set(), Counter(), {None: _digest(source)}
    for node, scope, function in _nodes(wrapper.module):
        for kind, operator, mutate in OPERATORS:
            for mutated in mutate(node) if isinstance(node, kind) else ():
                first, last = positions[node].start, positions[node].end
                a, b = starts[first.line - 1] + first.column, starts[last.line - 1] + last.column
                text = code(mutated)
                if isinstance(node, cst.Match):  # a statement of several lines comes without its indent
                    text = text.strip().replace("\n", "\n" + " " * first.column)
                if getattr(mutated, "lpar", None) and mutated.lpar == getattr(node, "lpar", None):
                    text = code(mutated.with_changes(lpar=[], rpar=[]))  # the span is inside these
                before, after = source[starts[first.line - 1] : a], source[b : starts[last.line]]
                if (key := (first.line, before + text + after)) in seen or text == source[a:b]:
                    continue
                seen.add(key)
                name = f"{file}:{scope} {_change(before + source[a:b] + after, key[1])}"
                names[name] += 1
                if function not in contexts:
                    contexts[function] = _digest(code(function))
                name += f" #{names[name]}" if names[name] > 1 else ""
                yield {
                    "name": name,  # stays the same when other lines move
                    "file": file,
                    "operator": operator,
                    "function": scope if function else None,  # None if it takes effect on import
                    "context": contexts[function],
                    "line": first.line,
                    "span": (a, b),
                    "text": text,
                }
