"""The lemmas, checked by sympy."""
