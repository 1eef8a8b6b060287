"""Ranges of steps, their workers, and when enclosures give way to exact arithmetic.

This code is trusted to hand the kernel each step's own matrices, but it holds no rule.
"""
