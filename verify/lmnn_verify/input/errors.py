"""The one error that bad input raises."""


class InputError(ValueError):
    """The input is unreadable, past a limit, or breaks a hypothesis of the theorem."""
