"""The bundled tables as cells, and writers that save them as other programs do."""

import io
import re
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from lmnncert import InputError
from lmnncert.data import bundled

WORDS = {"0": "Äpfel", "1": "Birne grün", "2": "Café"}


def cells(name, words=False):
    """The header, then the rows."""
    rows = [line.split(",") for line in bundled(name).read_text().splitlines()]
    return [rows[0], *([*row[:-1], WORDS[row[-1]]] for row in rows[1:])] if words else rows


def text(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def respelled(rows, spell):
    return [rows[0], *([*map(spell, row[:-1]), row[-1]] for row in rows[1:])]


def features(rows):
    """Dividing two integers rounds correctly, and uses no parser of floats."""
    return [[float(Fraction(cell)) for cell in row[:-1]] for row in rows[1:]]


def labels(rows):
    return [int(row[-1]) if row[-1].isdigit() else row[-1] for row in rows[1:]]


def assert_holds(data, rows):
    assert data.X.tolist() == features(rows)
    assert data.y.tolist() == labels(rows)


def refusal(read, *arguments, **options):
    with pytest.raises(InputError) as caught:
        read(*arguments, **options)
    return str(caught.value)


def written(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


def xlsx(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return rezipped(
        written(book.save), lambda _, xml: re.sub(rb"\d{4}-[-\dT:]+Z", b"2000-01-01T00:00:00Z", xml)
    )


def rezipped(content, change):
    """Each part passed through `change(name, bytes)`, and stored without the time of day."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            new.writestr(zipfile.ZipInfo(name), change(name, old.read(name)), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def typed(rows):
    return [rows[0], *([*x, y] for x, y in zip(features(rows), labels(rows), strict=True))]


def arff(rows, sparse=False):
    classes = ",".join(f"'{name}'" for name in sorted({row[-1] for row in rows[1:]}))
    lines = ["% a comment", "@RELATION table", *(f"@attribute '{name}' real" for name in rows[0][:-1])]
    lines += [f"@attribute class {{{classes}}}", "", "@DATA"]
    for row in rows[1:]:
        values = [*row[:-1], f"'{row[-1]}'"]
        entries = ", ".join(f"{c} {value}" for c, value in enumerate(values) if value != "0")
        lines.append(f"{{{entries}}}" if sparse else ",".join(values))
    return "\n".join(lines) + "\n"


def libsvm(rows, first=1):
    entries = ([f"{c}:{cell}" for c, cell in enumerate(row[:-1], first) if cell != "0"] for row in rows[1:])
    return text(([row[-1], *rest] for row, rest in zip(rows[1:], entries, strict=True)), " ")


def npz(**arrays):
    return written(lambda file: np.savez(file, **arrays))


def npy(array):
    return written(lambda file: np.save(file, array))


def mat(compress=False, **variables):
    saved = written(lambda file: savemat(file, variables, do_compression=compress))
    return b"MATLAB 5.0 MAT-file".ljust(116) + saved[116:]  # scipy writes the time of day there
