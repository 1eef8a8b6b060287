import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

from lmnn_solver.descent.procedure import descend
from lmnn_solver.descent.targets import nearest
from lmnn_verify.input.errors import InputError
from support import literal
from support.descents import bundled, objective, run
from support.literal import fractions, is_psd

LINE = np.array([[0.0], [1.0], [3.0]]), np.array([0, 0, 1]), np.array([[0, 1]])


@pytest.mark.quick_slice(name=["iris"], mu=[0.3])
@pytest.mark.parametrize("mu", [0, 0.3, 1])
@pytest.mark.parametrize("name, every", [("iris", 8), ("balance_scale", 31)])
def test_each_step_is_the_theorems(name, every, mu):
    problem = bundled(name, every)
    eta, M = run(*problem, mu, steps=4, M0=np.eye(4))
    for t in range(4):
        G, size = (part(*problem, mu, fractions(M[t])) for part in (literal.G, literal.terms))
        values, vectors = np.linalg.eigh(M[t] - eta[t] * G.astype(float))
        expected = (vectors * np.maximum(values, 0)) @ vectors.T
        assert np.abs(M[t + 1] - expected).max() <= 5e-14 * (np.linalg.norm(M[t]) + eta[t] * size)
        assert is_psd(M[t + 1])


def test_a_run_that_floats_can_hold_is_exact():
    eta, M = run(*LINE, 0.25, steps=1, M0=np.zeros((1, 1)), eta=[0.125] * 119 + [2])
    assert len(eta) == 120
    assert M[-1].item() == 83 / 32


def test_the_rules_are_their_formulas():
    X, labels, targets = problem = bundled("iris", 8)
    roots = np.sqrt([1, 2, 3, 4])
    assert (run(*problem, 0.3, steps=4, rule="constant", step_size=0.01)[0] == 0.01).all()
    assert (run(*problem, 0.3, steps=4, rule="sqrt", step_size=0.01)[0] == 0.01 / roots).all()

    eta, M = run(*problem, 0.3, steps=4, step_size=0.2)
    norms = [np.linalg.norm(literal.G(*problem, 0.3, fractions(A)).astype(float)) for A in M[:-1]]
    assert eta == pytest.approx(0.2 / roots / norms, rel=1e-12)

    # At M = 0 every hinge is active, so the sum of the norms of G's terms is B_data.
    B = float(literal.B_data(X, labels, targets, 0.3))
    assert run(*problem, 0.3, steps=4, rule="theorem", radius=5)[0] == pytest.approx(5 / (B * 2), rel=1e-12)


@pytest.mark.quick_slice(every=4)
@pytest.mark.parametrize("rule, excess", [("normalised", 1.01), ("sqrt", 1.01), ("constant", 1.05)])
@pytest.mark.parametrize("scale", [1e-60, 1e-3, 1, 1e6, 1e60])
def test_the_defaults_near_the_optimum_in_any_unit(rule, excess, scale):
    X, labels, targets = bundled("iris")
    _, M = run(X * scale, labels, targets, 0.5, steps=200, rule=rule)
    assert min(objective(X * scale, labels, targets, A) for A in M[::13]) < excess * 226.7578


@pytest.mark.parametrize("M0", [np.zeros((4, 4)), np.eye(4), 100 * np.eye(4)])
def test_the_default_size_suits_a_given_start(M0):
    problem = bundled("iris")
    _, M = run(*problem, 0.5, steps=200, M0=M0)
    assert (M[0] == M0).all()
    assert min(objective(*problem, A) for A in M[::7]) < objective(*problem, M0) / 2


@pytest.mark.parametrize(
    "options", [{}, {"rule": "sqrt"}, {"rule": "constant"}, {"rule": "theorem", "radius": 1}]
)
@pytest.mark.parametrize(
    "X, labels, mu",
    [
        ([[1, 2]], [0], 0.5),
        ([[1, 2], [3, 5]], [0, 1], 0.5),
        ([[1, 2]] * 3, [0, 0, 1], 0.5),
        ([[0], [1]], [0, 0], 1),
    ],
    ids=["one row", "no targets", "equal rows", "no impostors"],
)
def test_a_zero_subgradient_leaves_the_start_alone(X, labels, mu, options):
    X, labels = np.array(X, dtype=float), np.array(labels)
    eta, M = run(X, labels, nearest(X, labels, 3), mu, steps=3, **options)
    assert ((eta > 0) & np.isfinite(eta)).all()
    assert (M[0] == M).all()


@pytest.mark.parametrize("scale", [1e-150, 1e150])
def test_extreme_units_work_with_a_step_that_fits(scale):
    X, labels, targets = LINE
    eta, M = run(X * scale, labels, targets, 0.5, steps=1, M0=np.eye(1), eta=[0.01 / scale**2])
    G = literal.G(X * scale, labels, targets, 0.5, fractions(M[0]))
    assert M[1].item() == pytest.approx(float((fractions(M[0]) - Fraction(eta[0]) * G).item()), rel=1e-15)


@pytest.mark.parametrize(
    "scale, options",
    [
        (1e150, {}),
        (1e-150, {}),
        (5e-324, {}),
        (5e307, {}),
        (1e150, {"M0": np.eye(1), "eta": [1e100]}),
        (1e-150, {"M0": np.zeros((1, 1)), "eta": [1e-100]}),
    ],
)
@pytest.mark.filterwarnings("error")
def test_what_float64_cannot_hold_is_refused(scale, options):
    with pytest.raises(InputError, match="StandardScaler"):
        run(LINE[0] * scale, *LINE[1:], 0.5, steps=2, **options)


@pytest.mark.parametrize(
    "options, message",
    [
        ({"rule": "adam"}, "no step rule 'adam'"),
        ({"steps": 0}, "steps is 0"),
        ({"steps": 2.5}, "steps is 2.5"),
        ({"steps": 10**400}, "too many steps"),
        ({"step_size": 0}, "step size is 0"),
        ({"step_size": float("nan")}, "step size is nan"),
        ({"step_size": "1"}, "step size is '1'"),
        ({"rule": "sqrt", "step_size": 5e-324, "steps": 9}, "falls to zero"),
        ({"radius": 1}, "takes no radius"),
        ({"rule": "theorem", "radius": 1e-320}, "change the radius"),
        ({"M0": np.array([[1.7e308]]), "rule": "sqrt"}, "M0 has an entry above"),
        ({"rule": "theorem"}, "needs a radius"),
        ({"rule": "theorem", "radius": float("inf")}, "radius is inf"),
        ({"rule": "theorem", "radius": 1, "step_size": 1}, "takes no step size"),
        ({"eta": [1], "rule": "sqrt"}, "a rule cannot"),
        ({"eta": [1], "step_size": 0}, "a step size cannot"),
        ({"eta": [1], "radius": 1}, "a radius cannot"),
        ({"eta": [1, -1]}, r"eta\[1\] is -1"),
        ({"eta": []}, "at least one"),
        ({"eta": 0.1}, "list of numbers"),
        ({"eta": [[1], [1, 2]]}, "list of numbers"),
    ],
)
def test_bad_arguments_are_refused_before_the_first_step(options, message):
    with pytest.raises(InputError, match=message):
        descend(*LINE, 0.5, **{"steps": 3} | options)


@pytest.mark.parametrize("step_size", [1e-320, 1e308])
def test_a_step_size_that_float64_cannot_take_is_named(step_size):
    with pytest.raises(InputError, match="change the step size"):
        run(*LINE, 0.5, steps=2, step_size=step_size)


def test_steps_are_lazy_and_belong_to_the_caller():
    problem = bundled("iris", 5)
    _, expected = run(*problem, 0.5, steps=3)
    M, steps = descend(*problem, 0.5, steps=10**6)
    for t in range(1, 4):
        M[:] = np.nan
        _, M = next(steps)
        assert (expected[t] == M).all()


def test_memory_is_far_below_a_table_of_pairs_even_when_every_hinge_is_active():
    n = 3000
    X, labels = np.random.default_rng(0).normal(size=(n, 3)), np.arange(n) % 3
    tracemalloc.start()
    try:
        run(X, labels, nearest(X, labels, 3), 0.5, steps=1, M0=np.zeros((3, 3)))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * n * n / 1.5
