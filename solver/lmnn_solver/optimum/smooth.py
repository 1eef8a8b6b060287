"""The first-order method: an augmented Lagrangian in the factor L, minimised by L-BFGS.

The hinge [h]₊ is the largest t·h over t in [0, 1]. Charging τ(t − a)²/2 for leaving the last weight a
makes it smooth, and the best t is the next weight. Memory is linear in the working set and in n·r.
"""

import numpy as np
from scipy.optimize import minimize

from .arrays import Floats
from .hinges import Hinges


def descend(
    hinges: Hinges, C: Floats, L: Floats, weights: Floats, tau: float, steps: int
) -> tuple[Floats, Floats]:
    """A better factor and better weights for ⟨C, LᵀL⟩ + Σ [h_k]₊, after about `steps` steps."""
    points = hinges.scene.points

    def smoothed(Y: Floats) -> tuple[float, Floats]:
        margin, distance = hinges.sides(Y)
        h = margin - distance
        t = np.clip(weights + h / tau, 0, 1)
        moved = t - weights
        return float(t @ h - tau / 2 * (moved @ moved)), t

    def objective(flat: Floats) -> tuple[float, Floats]:
        factor = flat.reshape(L.shape)
        Y, pull = points @ factor.T, factor @ C
        push, t = smoothed(Y)
        return float(np.vdot(pull, factor)) + push, 2 * (pull + hinges.laplacian(t, Y).T @ points).ravel()

    options = {"maxiter": steps, "maxfun": 2 * steps, "ftol": 1e-14, "gtol": 0.0, "maxcor": 8}
    L = minimize(objective, L.ravel(), jac=True, method="L-BFGS-B", options=options).x.reshape(L.shape)
    return L, smoothed(points @ L.T)[1]
