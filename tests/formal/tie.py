"""Replays a run in lmnn_verify, and asks Coq whether each of the replay's numbers is right.

Python only copies numbers here. The questions are those of proofs/coq/Tie.v.
"""

import re
from fractions import Fraction
from unittest import mock

import numpy as np
from lmnn_verify.ledger import Ledger

import lmnncert
from formal.proofs import gate

HEADER = """From Coq Require Import QArith.
From LMNN Require Import Base Fractions Executable ByComputation Tie.
Open Scope Q_scope.
"""


def comparator(run):
    """A PSD matrix that is no iterate, and is not diagonal."""
    return 0.3 * np.eye(run.X.shape[1]) + 0.1


def replayed(run):
    """The mpmath replay's result, and the entry that it made in its ledger for each step."""
    with mock.patch.object(Ledger, "enter", autospec=True, side_effect=Ledger.enter) as enter:
        result = lmnncert.verify(run, replay="mpmath", comparator=comparator(run))
    entries = [call.args[1] for call in enter.call_args_list]
    assert [entry.start for entry in entries] == list(range(run.T))
    return result, entries


def disagreements(run):
    """The names of the numbers that Coq does not confirm."""
    definitions, questions = _script(run, *replayed(run))
    asked = "".join(f"Eval vm_compute in {question}.\n" for question in questions.values())
    answer = gate.coq(HEADER + definitions + asked)
    replies = re.findall(r"= (true|false)\s+: bool", answer.stdout)
    if answer.returncode or len(replies) != len(questions):
        raise RuntimeError(f"Coq did not answer every question:\n{answer.stdout}{answer.stderr}")
    return {name for name, reply in zip(questions, replies, strict=True) if reply != "true"}


def _script(run, result, entries):
    n, d = run.X.shape
    stored = [fractions(run.M[t]) for t in range(run.T + 1)]
    M = [(matrix + matrix.T) / 2 for matrix in stored]
    eta, eps = fractions(run.eta), [exact(entry.proved["eps"])[0] for entry in entries]
    on, values, best = f"{d} {n} P", result.values, result.best_index
    along = f"{on} {run.T} eta M"
    questions = {
        "B_data": f"B_data_is {on} {_point(values['B_data'])}",
        "best_index": f"best_is {on} {run.T} M {best}",
        "F_best": f"F_is {on} (M {best}) {_point(values['F_best'])}",
        "F_comparator": f"F_is {on} Z {_point(values['F_comparator'])}",
        "F_average": f"F_average_in {along} {_ends(values['F_average'])}",
        "W": f"W_is {along} given eps {_point(values['W'])}",
        "W_limit": f"limit_is {on} {run.T} eta {_point(values['W_limit'])}",
        "ledger_bound": f"ledger_bound_in {along} given eps Z {_ends(values['ledger_bound'])}",
        "theorem_bound": f"theorem_bound_in {along} Z {_ends(values['theorem_bound'])}",
    }
    squares = []
    for t, entry in enumerate(entries):
        G = exact(entry.point.G)[0]
        questions[f"F_{t}"] = f"F_is {on} (M {t}) {_number(exact(entry.point.F)[0])}"
        questions[f"G_{t}"] = f"G_is {on} (M {t}) [::] {_matrix(G)}"
        if entry.kinks:
            G, kappa = G + exact(entry.kinks.G), entry.kinks.kappa.fraction()
            questions[f"G(g)_{t}"] = f"G_is {on} (M {t}) (given {t}) {_matrix(G)}"
            questions[f"kappa_{t}"] = f"kappa_is {on} (M {t}) (given {t}) {_number(kappa)}"
        squares.append(_squares(M[t + 1] - M[t] + eta[t] * G + eps[t] * fractions(np.eye(d))))
        questions[f"eps_{t}"] = f"step_passes {on} eta M given eps {t} (squares {t})"
    proved = str(result.checks["guarantee"] == "proved").lower()
    questions["guarantee"] = f"Bool.eqb (guaranteed {along} given eps {best} squares) {proved}"

    labels, targets = _list(map(str, run.y)), _list(f"({i}, {j})" for i, j in run.targets)
    definitions = f"""
Definition P := QProblem {_matrix(fractions(run.X))} {labels}%N {targets}%N {_number(run.mu)}.
Definition M := nth (table [::]) {_list(map(_matrix, M))}.
Definition Z := {_matrix(comparator(run))}.
Definition given : nat -> kinks := nth [::] {_list(_kinks(entry.kinks) for entry in entries)}.
Definition eta := {_vector(eta)}.
Definition eps := {_vector(eps)}.
Definition squares := nth (Eigen (table [::]) (vector [::])) {_list(squares)}.
"""
    return definitions, questions


def fractions(floats):
    return np.vectorize(Fraction, otypes=[object])(floats)


def exact(number):
    return number.ints * Fraction(2) ** number.exp


def _point(interval):
    low, high = interval.fractions()
    assert low == high, "the mpmath replay should know this value exactly"
    return _number(low)


def _ends(interval):
    return " ".join(map(_number, interval.fractions()))


def _squares(A):
    """Weights c_k and vectors v_k with A = Σ c_k v_k v_kᵀ, if A is PSD. Coq checks the sum and the signs."""
    weights, vectors = [], []
    for k in range(len(A)):
        weights.append(1 / A[k, k] if A[k, k] else 0)
        vectors.append(A[k])
        A = A - weights[-1] * np.outer(A[k], A[k])
    return f"(Eigen {_matrix(np.array(vectors).T)} {_vector(weights)})"


def _kinks(kinks):
    chosen = zip(kinks.triples.tolist(), kinks.weights, strict=True) if kinks else ()
    return _list(f"({tuple(triple)}%N, {_number(g)})" for triple, g in chosen)


def _number(value):
    value = Fraction(value)
    return f"(Qmake ({value.numerator}) {value.denominator})"


def _list(items):
    return f"[:: {'; '.join(items)}]".replace("[:: ]", "[::]")


def _vector(entries):
    return f"(vector {_list(map(_number, entries))})"


def _matrix(rows):
    return f"(table {_list(_list(map(_number, row)) for row in rows)})"
