"""The tolerances."""

#: For each precision that a solver may work in, the default tolerance of the `update` check.
#: In float32, honest loops mostly miss by 1e-7, and by up to 1e-5 where long sums cancel. One lost triple
#: on iris misses by 1e-4, so there is no room for more.
TOLERANCES = {"float64": 1e-10, "float32": 2e-5}
