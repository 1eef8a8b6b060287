"""The public functions, each of which joins a search to a check."""
