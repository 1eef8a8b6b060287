"""Untrusted arrays and files, read safely and within limits."""
