"""Exact arrays and enclosures: arithmetic, with no rule of the theorem in it."""
