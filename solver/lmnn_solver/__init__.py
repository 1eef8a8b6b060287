"""Untrusted search: descent, the optimum and witnesses. Nothing here decides what is proved."""
