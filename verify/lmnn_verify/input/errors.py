"""The error that bad input raises."""


class InputError(ValueError):
    """The input is unreadable, past a limit, or breaks a hypothesis of the theorem."""


class FileError(InputError):
    """Its message already names the file."""
