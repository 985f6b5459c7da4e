"""Brings a table into a worksheet, from a file or from pasted text."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from core.base import limits
from core.base.errors import InputError
from core.files.disk import decode
from core.files.tables.reader import read_pasted_table, read_table
from core.tables.corrections import after_reload
from core.tables.table import Layout, table_digest
from core.worksheet.edits import without_blanks
from core.worksheet.inputs import Data, Worksheet

# A file, or the text that was pasted. A worksheet keeps neither: they could hold more than the table shows.
FileOrText = Path | str


def read_data(source: FileOrText, layout: Layout) -> Data:
    """Reads a table, and records its name and digest as a worksheet holds them."""
    if isinstance(source, Path):
        name, table = source.name.encode(errors="replace").decode(), read_table(source, layout)
    else:
        name, table = "Pasted table", read_pasted_table(source, layout)
    return Data(name, table, table_digest(table), layout)


def with_table_read(
    sheet: Worksheet,
    source: FileOrText,
    layout: Layout,
    *,
    old_source: FileOrText | None = None,
    is_reload: bool = False,
) -> tuple[Worksheet, str]:
    """The worksheet with this table in it, and what to say about anything that this changed or cost.

    A later version of the worksheet's own table keeps its weights, and the corrections that still apply.
    `old_source` is where that table came from, if that is known. With `is_reload`, the user has said that
    `source` is the same file.
    """
    sheet, old, new = without_blanks(sheet), sheet.data, read_data(source, layout)
    if old is None:
        return sheet.edited(data=new), ""
    from core.model_editing import other_table  # A first table does without the code for curves.

    corrections, dropped = after_reload(old.table, new.table, old.corrections)
    credit = old.credit if new.name == old.name else ""
    new = replace(new, corrections=corrections, weights=old.weights, credit=credit)
    sheet, about_curves = other_table.with_curves_suited(sheet, new)
    if new.digest == old.digest:
        is_same = True
    elif source == old_source:
        is_same = new.table.layout.sheet == old.table.layout.sheet
    else:
        # A reopened worksheet knows only its data file's name.
        is_namesake = old_source is None and isinstance(source, Path) and new.name == old.name
        is_same = (is_reload or is_namesake) and other_table.is_later_version(old, new)
    if is_same:
        sheet, said = sheet.edited(data=new), " ".join(f"{f.problem} {f.remedy}" for f in dropped)
    else:
        sheet, said = other_table.with_other_table(sheet, new)
    return sheet, f"{said} {about_curves}".strip()


def as_printout(source: FileOrText) -> str:
    """The text, if what was offered as a table is really a program's output. Otherwise nothing."""
    from core.printouts.reader import is_printout  # The command line reads tables without it.

    with suppress(OSError, InputError):
        if isinstance(source, Path):
            is_small = source.is_file() and source.stat().st_size <= limits.PRINTOUT_BYTES
            source = decode(source.read_bytes()) if is_small else ""
        if is_printout(source):
            return source
    return ""
