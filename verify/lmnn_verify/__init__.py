"""The checker. Only code in this package decides what is proved."""
