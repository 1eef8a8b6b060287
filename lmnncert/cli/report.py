"""The command that checks a file and writes its report."""

from typing import Any

import click

from lmnn_verify.audit import Audit
from lmnn_verify.bracket import Bracket
from lmnn_verify.errors import InputError
from lmnn_verify.result import Result

from ..files import require_writable
from ..optimal import check_proof
from ..report import write_report
from ..storage import load
from ..text import plain
from .options import EXIT, emit_json, json_option, progress
from .runs import checked, checker_options, holds_proof


@click.command()
@click.argument("file")
@click.option("-o", "--output", metavar="REPORT.html", required=True, help="Where to write the page.")
@checker_options
@json_option
def report(file: str, output: str, as_json: bool, **options: Any) -> int:
    """Check a run or a stored proof, and write a page about it.

    FILE is a run (.npz or .mat), or a proof written by `optimum -o` or `audit -o`. The page is one HTML
    file that works offline. It is written whatever the verdict, and the exit status is the verdict's.
    The comparator is 'auto' unless you choose another.
    """
    require_writable(output, file, options["comparator"])
    result = _check(file, options)
    write_report(
        result, output, title=click.format_filename(file, shorten=True), progress=progress("Drawing")
    )
    if as_json:
        emit_json(result.to_json())
    else:
        failure = result.first_failure if isinstance(result, Result) else None
        where = f" at step {failure.step} ({failure.check})" if failure else ""
        click.echo(plain(f"{result.verdict}{where}. The report is in {output}: open it in a browser."))
    return EXIT[result.verdict]


def _check(file: str, options: dict[str, Any]) -> Result | Bracket | Audit:
    try:
        is_proof = holds_proof(file)
    except InputError as error:
        if not file.lower().endswith(".npz"):
            error.add_note("If it is a data file, first make a run of it: lmnncert solve DATA -o RUN.npz")
        raise
    if not is_proof:
        return checked(load(file), options | {"comparator": options["comparator"] or "auto"})
    replay = options.pop("replay") or "fast"
    if unused := [name for name, value in options.items() if value is not None]:
        raise InputError(f"{file} is a proof, not a run, so --{unused[0]} does not apply")
    return check_proof(file, replay=replay)
