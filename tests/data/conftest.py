import pytest

from lmnncert.cli import main


@pytest.fixture(scope="session")
def file(tmp_path_factory):
    """Writes text or bytes, and gives the path. The default name says nothing of the format."""
    folder = tmp_path_factory.mktemp("files")

    def write(content, name="table"):
        path = folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def command(capsys):
    """Runs the command line, and gives its exit status, its output and its messages."""

    def run(*arguments):
        return main([str(argument) for argument in arguments]), *capsys.readouterr()

    return run
