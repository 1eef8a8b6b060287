"""Exit statuses."""

BAD_INPUT, UNDECIDED, INTERRUPTED, PIPE_CLOSED = 2, 3, 130, 141
EXIT = {"certified": 0, "refuted": 1, "undecided": UNDECIDED}
