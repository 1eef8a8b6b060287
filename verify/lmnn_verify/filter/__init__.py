"""The float64 filter. It answers only where `bounds` proves the answer; the mpmath replay never loads it."""
