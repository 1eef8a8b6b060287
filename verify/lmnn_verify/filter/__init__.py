"""The float64 filter. It answers only where `bounds` proves the answer. The mpmath replay never calls it."""
