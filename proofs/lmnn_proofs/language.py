"""The theorem's letters and definitions. Every lemma is stated with these, so there is one F and one G.

The sample enters only through differences of rows: u_p = x_i − x_j for each of the m target pairs, and
a_k = x_i − x_j, b_k = x_i − x_l for each of the K triples. The lemmas hold for any such vectors at all.
"""

from dataclasses import dataclass
from functools import cached_property

from .kernel.algebra import (
    equal,
    form,
    hinge,
    how_many,
    identity,
    outer,
    over,
    spectral,
    squared,
    step,
    times,
    transpose,
)
from .kernel.indices import Index, Place, after
from .kernel.terms import Array, Every, Named, Statement, Sum, Term, Var

d, m, K, T = Index("d"), Index("m"), Index("K"), Index("T")
r, s, p, k, t = Index("r", d), Index("s", d), Index("p", m), Index("k", K), Index("t", T)
best = Index("best", T)

LETTERS = (
    "LMNN learns a matrix M that gives the squared distance vᵀMv to a difference v of two points. Its "
    "objective F pulls each point's targets in, and pushes points with other labels a margin of 1 beyond "
    "them. "
    "The lemmas see the data only as differences of rows. For each of the m target pairs p = (i, j), u_p is "
    "x_i − x_j. For each of the K triples k = (i, j, l), a_k is x_i − x_j and b_k is x_i − x_l. [z]₊ is "
    "max(z, 0), and γ(z) is 1 for z > 0 and 0 otherwise. ⟨A, B⟩ adds up the products of entries, and ‖A‖² "
    "is ⟨A, A⟩. Square matrices are d × d, and symmetric except for U and V. A matrix A is PSD if it is "
    "symmetric and vᵀAv ≥ 0 for every vector v."
)


def matrix(name: str) -> Var:
    return Var(name, (d, d), symmetric=True)


mu, eta, eps, z = Var("μ"), Var("η"), Var("ε"), Var("z")
M, P, Z = matrix("M"), matrix("P"), matrix("Z")
U, lam, g = Var("U", (d, d)), Var("λ", (d,)), Var("g", (K,))
u, a, b = Var("u", (m, d)), Var("a", (K, d)), Var("b", (K, d))
I = identity(d)
etas, Ms = Var("η", (None,)), Var("M", (None, d, d), symmetric=True)
Us, lams = Var("U", (None, d, d)), Var("λ", (None, d))


def define(notation: str, body: Term, *arguments: Term | Place) -> Term:
    """A term that is printed by its name, and spelled out under the statement."""
    outside, seen = [body], {body, *arguments}
    for node in outside:
        new = dict.fromkeys(part for part in node.parts() if isinstance(part, Term) and part not in seen)
        outside += new
        seen.update(new)
    hides = tuple((part.name, part) for part in outside if isinstance(part, Var))
    return Named(notation, arguments, body, definition=True, hides=hides)


def orthogonal(U: Term) -> Statement:
    return equal(times(transpose(U), U), identity(U.shape[0]))


def weights(g: Term) -> list[Statement]:
    return [Every(k, g[k] >= 0), Every(k, g[k] <= 1)]


@dataclass(frozen=True, eq=False)
class Objective:
    """F and what is derived from it, for data that may be letters or numbers."""

    u: Term
    a: Term
    b: Term
    mu: Term

    @property
    def p(self) -> Index:
        return Index("p", self.u.shape[0])

    @property
    def k(self) -> Index:
        return Index("k", self.a.shape[0])

    @cached_property
    def S(self) -> Term:
        return define("S", Sum(self.p, outer(self.u[self.p])))

    def D(self, k: Place) -> Term:
        """The theorem's C_ij − C_il."""
        return define("D _$0", outer(self.a[k]) - outer(self.b[k]), k)

    def h(self, M: Term, k: Place) -> Term:
        return define("h _$1 ( $0 )", 1 + form(M, self.a[k]) - form(M, self.b[k]), M, k)

    def F(self, M: Term) -> Term:
        pull, push = Sum(self.p, form(M, self.u[self.p])), Sum(self.k, hinge(self.h(M, self.k)))
        return define("F ( $0 )", (1 - self.mu) * pull + self.mu * push, M)

    def gammas(self, M: Term) -> Term:
        return Array(self.k, step(self.h(M, self.k)))

    def _gradient(self, g: Term) -> Term:
        return (1 - self.mu) * self.S + self.mu * Sum(self.k, g[self.k] * self.D(self.k))

    def G(self, M: Term) -> Term:
        """The theorem's subgradient."""
        return define("G ( $0 )", self._gradient(self.gammas(M)), M)

    def G_with(self, g: Term) -> Term:
        """The same with a weight g_k on each hinge."""
        return define("G [ $0 ]", self._gradient(g), g)

    def kappa(self, M: Term, g: Term) -> Term:
        h = self.h(M, self.k)
        return define("κ ( $0 , $1 )", self.mu * Sum(self.k, hinge(h) - g[self.k] * h), M, g)

    @cached_property
    def B(self) -> Term:
        pairs = Sum(self.p, squared(self.u[self.p]))
        triples = Sum(self.k, squared(self.a[self.k]) + squared(self.b[self.k]))
        return define("B _data", (1 - self.mu) * pairs + self.mu * triples)


@dataclass(frozen=True, eq=False)
class Run:
    """T steps of sizes η_t through the matrices M_0 … M_T."""

    objective: Objective
    T: Index | int
    eta: Term
    M: Term

    @property
    def t(self) -> Index:
        return Index("t", self.T)

    @cached_property
    def steps(self) -> list[Statement]:
        return [how_many(self.T) >= 1, Every(self.t, self.eta[self.t] > 0)]

    @cached_property
    def A(self) -> Term:
        return define("A _T", Sum(self.t, self.eta[self.t]))

    @cached_property
    def weighted(self) -> Term:
        return Sum(self.t, self.eta[self.t] * self.M[self.t])

    @cached_property
    def average(self) -> Term:
        return define("M _avg", over(self.weighted, self.A))

    def procedure(self, U: Term, lam: Term) -> list[Statement]:
        """Each step is the theorem's: go against G, diagonalise, and clip the eigenvalues."""
        t, M = self.t, self.M
        return [
            Every(t, orthogonal(U[t])),
            Every(t, equal(M[t] - self.eta[t] * self.objective.G(M[t]), spectral(U[t], lam[t]))),
            Every(t, equal(M[after(t)], spectral(U[t], hinge(lam[t])))),
        ]

    def regret(self, Z: Term) -> Term:
        F = self.objective.F
        return Sum(self.t, self.eta[self.t] * (F(self.M[self.t]) - F(Z)))

    @cached_property
    def limit(self) -> Term:
        return squared(self.objective.B) * Sum(self.t, squared(self.eta[self.t]))

    def bound(self, Z: Term) -> Term:
        """The right side of the theorem, with Z in the place of the minimiser."""
        return over(squared(self.M[0] - Z) + self.limit, 2 * self.A)


OBJECTIVE = Objective(u, a, b, mu)
RUN = Run(OBJECTIVE, T, etas, Ms)
F, G, G_with, kappa, h = OBJECTIVE.F, OBJECTIVE.G, OBJECTIVE.G_with, OBJECTIVE.kappa, OBJECTIVE.h
S, D, B = OBJECTIVE.S, OBJECTIVE.D, OBJECTIVE.B

#: The instances by which these functions are spelled out, wherever they occur.
GENERIC = (F(M), h(M, k), G(M), G_with(g), kappa(M, g))
