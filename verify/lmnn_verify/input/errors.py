"""The error that bad input raises."""


class InputError(ValueError):
    """The input is unreadable, past a limit, or breaks a hypothesis of the theorem."""


class FileError(InputError):
    """Its message already names the file."""


class RowError(InputError):
    """One row of a table of row numbers is at fault. `args` are the table's name, that row, and the rest."""

    def __str__(self) -> str:
        return "{}[{}] is {}{}".format(*self.args)
