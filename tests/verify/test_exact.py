import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lmnn_verify.numbers.exact import Exact, stack
from support.cases import seeds
from support.literal import fractions, from_exact

finite = st.floats(allow_nan=False, allow_infinity=False)
matrices = arrays(np.float64, (2, 2), elements=finite)


@given(matrices, matrices)
def test_operations_equal_fractions_on_any_floats(A, B):
    a, b, x, y = Exact.of(A), Exact.of(B), fractions(A), fractions(B)
    for got, expected in [
        (a, x),
        (a + b, x + y),
        (a - b, x - y),
        (a * b, x * y),
        (a @ b, x @ y),
        (abs(a), abs(x)),
        (a.symmetric(), (x + x.T) / 2),
        (a.inner(b), (x * y).sum()),
        (a.trace(), x.trace()),
        (a.sum(0), x.sum(0)),
    ]:
        assert np.all(from_exact(got) == expected)
    assert (a.sign() == np.sign(A)).all()
    assert (a.nonnegative() == np.where(A >= 0, 1, -1)).all()
    assert (a.floats() == A).all()


@settings(max_examples=25)
@given(seeds, st.integers(1, 200), st.integers(1, 200), st.sampled_from([12, 40, 300]))
def test_large_products_on_digits_equal_integer_products(seed, left, right, inner):
    rng = np.random.default_rng(seed)
    # Entries at the very end of their range, and mostly of one sign, come nearest to an overflow.
    A = rng.choice(np.array([2**left - 1, 2**left - 1, -(2**left), 1], dtype=object), (12, inner))
    B = rng.choice(np.array([2**right - 1, 2**right - 1, -(2**right), 0], dtype=object), (inner, 13))
    A[0], B[:, 0], A[1], B[:, 1] = 2**left - 1, 2**right - 1, -(2**left), -(2**right)
    product = Exact(A, 3) @ Exact(B, -5)
    assert (product.ints == A @ B).all()
    assert product.exp == -2


@given(matrices)
def test_parts_of_a_matrix_equal_fractions(A):
    a, x = Exact.of(A), fractions(A)
    for got, expected in [
        (a.positive(), np.maximum(x, 0)),
        (a.gram(), x @ x.T),
        (a.diagonal(), x.diagonal()),
    ]:
        assert np.all(from_exact(got) == expected)
    assert from_exact(stack(a, a * a, a * 0.5)).tolist() == [x.tolist(), (x * x).tolist(), (x / 2).tolist()]
    assert (a.known_zero() == (A == 0)).all()
    assert np.all(from_exact(a[None] @ a.mT[None]) == (x @ x.T)[None])
    assert np.all(from_exact(stack(a, -a) @ stack(a, a)) == [x @ x, -x @ x])


def test_a_copy_shares_nothing_and_holds_only_integers():
    original = Exact(np.array([[1, 2]]), 3)
    copy = original.copy()
    original.ints[...] = 0
    assert from_exact(copy).tolist() == [[8, 16]]
    for spoiled in (Exact(np.array([0.5], dtype=object)), Exact(1, 0.5)):
        with pytest.raises(TypeError):
            spoiled.copy()


def test_machine_integers_never_wrap():
    big = Exact.of(np.array([2**62, 2**62]))
    assert (big * big).sum().fraction() == 2**125
    assert Exact.of(np.array([2**64 - 1], dtype=np.uint64))[0].fraction() == 2**64 - 1


@pytest.mark.parametrize("value", [np.inf, -np.inf, np.nan])
def test_only_finite_numbers_have_a_value(value):
    with pytest.raises(ValueError, match="no exact value"):
        Exact.of([1.0, value])


def test_floats_are_no_mantissas_and_numbers_no_truth_values():
    with pytest.raises(TypeError):
        Exact(np.array([0.5]))
    with pytest.raises(TypeError):
        bool(Exact(1))
