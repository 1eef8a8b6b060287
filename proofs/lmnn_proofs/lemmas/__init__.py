"""The lemmas, by subject. In each proof, + and * combine facts whose slacks are not negative."""
