"""Tells a command's earlier output from any other file, so that a slip in a file's name loses nothing."""

import re
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from zipfile import ZipFile

from core.base.about import NAME
from core.base.findings import InputError
from core.files import worksheets
from core.files.disk import DAMAGE


class Output(StrEnum):
    """The kinds of file that commands write. A workbook holds the value as its category."""

    REPORT = "report"
    MARKS = "marks"
    GRADES = "grades"
    UPLOAD = "upload"
    WORKSHEET = "worksheet"


_LONGEST_READ = 50 * 10**6  # Bytes.
_BOM = b"\xef\xbb\xbf"
_MADE_WITH = rf"Made with {NAME} \d[\w.]*".encode()
# How each output starts, and what it holds further on. Saving a CSV file in a spreadsheet changes its
# quotes, so one that somebody has worked on no longer matches.
_SIGNS = {
    Output.REPORT: (
        (_BOM + b'"', _MADE_WITH + rb'"\r\n'),
        (b'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">\n<title>', _MADE_WITH),
        (b"\\documentclass[10pt]{article}\n\\usepackage[a4paper,margin=15mm]{geometry}\n", _MADE_WITH),
        (b"%PDF-", rb"/Creator \((\xfe\xff" + NAME.encode("utf-16-be") + b"|" + NAME.encode() + b")"),
    ),
    Output.MARKS: ((_BOM + b'"file","student","exercise","status",', b'"right_first_time"'),),
    Output.GRADES: ((_BOM, rb'\A...[^"\n][^\n]*score"."(BIC )?status"\r\n'),),
    Output.UPLOAD: ((_BOM, rb'\A...[^"\n][^\n]*"\r\n(?:[^\n]*"[\d.]+"\r\n)+\Z'),),
}
_NOT_ONE = {
    Output.REPORT: f"it is not a report as {NAME} wrote it",
    Output.MARKS: f"it is not a table of answers as {NAME} wrote it",
    Output.GRADES: f"it is not a table of scores as {NAME} wrote it",
    Output.UPLOAD: f"it is not a file for upload as {NAME} wrote it",
    Output.WORKSHEET: "it was not saved by this command, or has been saved in the window since",
}


def check_replaceable(path: Path, kind: Output, source: Path | None = None) -> None:
    """Keeps a command from writing over a file that it did not make.

    Raises InputError unless `path` is free, empty, or an earlier output of this kind.
    `source` is the worksheet that the command reads, which may always be saved over itself.
    """
    with suppress(OSError, KeyError, *DAMAGE):
        if _is_replaceable(path, kind, source):
            return
    raise InputError(
        f"{path} is already there, and {_NOT_ONE[kind]}. Choose another name, or add --force to replace it."
    )


def _is_replaceable(path: Path, kind: Output, source: Path | None) -> bool:
    if not path.is_file():  # Writing to a folder fails with a message of its own.
        return not path.exists() or path.is_dir()
    if path.stat().st_size == 0:
        return True
    if kind is Output.WORKSHEET:
        return bool(source and path.samefile(source)) or worksheets.is_from_a_command(path)
    return _is_own_workbook(path, kind) if path.suffix.lower() == ".xlsx" else _has_signs(path, kind)


def _is_own_workbook(path: Path, kind: Output) -> bool:
    """A spreadsheet that saves the file puts another name in as the last to change it."""
    with ZipFile(path) as archive, archive.open("docProps/core.xml") as member:
        properties = member.read(_LONGEST_READ).decode()
    return f"<cp:lastModifiedBy>{NAME}<" in properties and f"<cp:category>{kind}<" in properties


def _has_signs(path: Path, kind: Output) -> bool:
    with path.open("rb") as file:
        contents = file.read(_LONGEST_READ)
    return any(contents.startswith(start) and re.search(sign, contents) for start, sign in _SIGNS[kind])


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two names lead to one file, which need not exist yet."""
    return one.samefile(other) if one.exists() and other.exists() else one.resolve() == other.resolve()
