"""`lesson` runs one of the lessons, or lists them."""

import click

from lmnn_verify.input.errors import InputError

from ..lessons import LESSONS, teach


@click.command()
@click.argument("name", required=False)
def lesson(name: str | None) -> int:
    """Run a short lesson on the theorem. With no NAME, list the lessons."""
    names = list(LESSONS)
    if name is None:
        width = max(map(len, names))
        for number, (known, title) in enumerate(LESSONS.items(), 1):
            click.echo(f"{number}  {known:<{width}}  {title}")
        click.echo(f"\nRun one by its name or number: lmnncert lesson {names[0]}")
        return 0
    chosen = {str(number): known for number, known in enumerate(names, 1)}.get(name, name.replace("-", "_"))
    if chosen not in LESSONS:
        raise InputError(f"there is no lesson {name!r:.40}. The lessons are {', '.join(names)}")
    click.echo(teach(chosen))
    if chosen != names[-1]:
        click.echo(f"\nNext: lmnncert lesson {names[names.index(chosen) + 1]}")
    return 0
