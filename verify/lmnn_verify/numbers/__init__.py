"""Exact arrays and enclosures: arithmetic, with no rule of the theorem in it.

Exact products stay on numpy's integers. python-flint 0.9 was twice as fast on 500 × 500 matrices, counting
the conversions, but such products are a small part of any large job. In mpmath 1.4, unpickling rounds to
the global precision, and the comparisons of `mpmath.iv` can return None.
"""
