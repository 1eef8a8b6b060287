"""Every threshold that a verdict depends on. No proved bound does."""

#: τ by the solver's precision: a step may miss the exact step by τ s. In float32, honest loops mostly miss
#: by 1e-7 s, and by up to 1e-5 s where long sums cancel. One lost triple on iris misses by 1e-4 s.
TOLERANCES = {"float64": 1e-10, "float32": 2e-5}

#: A certified step also misses by at most one part in this many of the longest exact move so far.
MOVE_PARTS = 100

#: The misses of a certified run add up to at most one part in this many of its exact moves. Otherwise
#: one long step would excuse any number of short wrong ones.
PATH_PARTS = 20

#: In a certified run, W exceeds its limit by at most one part in this many.
LIMIT_PARTS = 1000

#: For each precision, `level` and `cap`. A hinge is at rounding level when |h| is at most both
#:   level · (1 + ‖M‖ (‖x_i‖² + ‖x_j‖² + ‖x_l‖²)), the error of distances from a Gram matrix, and
#:   cap · (1 + |a|ᵀ|M||a| + |b|ᵀ|M||b|), with a = x_i − x_j and b = x_i − x_l,
#: so that moving the data far from the origin cannot turn every hinge into a kink.
ROUNDING = {"float64": (2.0**-49, 2.0**-24), "float32": (2.0**-20, 2.0**-8)}

#: The margin is 1. Where rounding reaches past this |h|, it cannot be told from a wrong margin.
KINK_REACH = 1 / 16

#: How far a model may be from PSD, relative to its norm, by the bytes in one entry.
MODEL_TOLERANCES = {2: 1e-2, 4: 1e-5, 8: 1e-10}

#: On badly scaled data a tiny negative eigenvalue can buy an F that no PSD matrix has. If F is this far
#: below a lower bound on the optimum, relative to that bound or to 1, the eigenvalue is not rounding.
UNDERCUT = 1e-3

#: An optimum of 0 has no relative width, so widths are relative to at least this. One hinge at M = 0 is μ.
WIDTH_FLOOR = 1e-6

#: A bracket among metrics of bounded trace earns a verdict only if the limit is this many times the trace of
#: its own metric, and lets any one column alone put the median target pair at this squared distance.
TRACE_ROOM = 10_000
