"""An instructor's files: assignments going out, hand-ins coming back, and the class list with its scores."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from core.base.findings import InputError
from core.base.progress import Cancelled, check_cancel, in_stages, report_progress, stage
from core.comparison.evaluation import Evaluation, evaluate
from core.files import worksheets
from core.files.disk import decode, reason, replacing, write_text
from core.files.outputs import Output, is_same_file
from core.files.reports import CSV_ENCODING, TABLE_SUFFIXES, save_grid
from core.report.as_html import as_html
from core.report.as_text import grid_as_csv
from core.teaching.classes.assignments import Handout, SetPlan, answer_key, handouts, printable
from core.teaching.classes.authoring import first_draft, written
from core.teaching.classes.gradebook import Gradebook, Upload
from core.teaching.classes.marking import HandIn, Marker, marks_grid
from core.teaching.classes.roster import Roster
from core.text.grid import Amount, Cell, Grid
from core.text.phrases import counted, listed

_ROSTER_BYTES = 20 * 10**6
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_ROSTER_SEPARATORS = ",;\t:"  # All that Moodle offers.
_ROWS_TRIED = 10
# A sign starts a formula, unless only digits follow: Moodle's "-" for no grade, or a telephone number.
_FORMULA = re.compile(r"\s*([=@]|[-+](?![\d .,]*\Z))")

# A spreadsheet may split at another separator than the file's, or at a new line, and so set a formula free.
_COULD_SPLIT = re.compile(r"[,;\t]\s*[-=+@]|[\r\n]")


def read_problem(path: Path) -> Evaluation:
    """An author's problem for a set: an exercise, or any finished worksheet."""
    work = worksheets.load(path)
    sheet = work.worksheet
    try:
        if work.assignment:
            raise InputError("It is a student's whole assignment. Choose an exercise or a worksheet.")
        # An example's title tells how it ends.
        label = sheet.title if sheet.title and not sheet.example else path.stem
        return written(sheet, sheet.exercise or first_draft(evaluate(sheet), label))
    except InputError as error:
        raise InputError(f"Cannot make a problem of {path.name}. {error}") from error


def write_exercises(folder: Path, plan: SetPlan) -> str:
    """Writes a set of assignments with its key, and returns a few sentences that say so.

    It replaces nothing, since a folder may already hold students' work.
    """
    with stage(0, 0.7):
        made = [each for _, each in zip(in_stages(range(plan.students)), handouts(plan), strict=True)]
    students = folder / "students"
    try:
        if students.exists() or any((folder / name).exists() for name in ("key.csv", "printable.html")):
            for path, data in _files(folder, made, plan.seed):
                check_cancel()
                if path.exists() and path.read_bytes() != data:
                    raise InputError(f"{path} is already there, with other contents. Choose an empty folder.")
        students.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {reason(error)}.") from error
    with stage(0.7, 1):
        _write_new(_files(folder, made, plan.seed), len(made) + 2)
    said = (
        f"Wrote {counted(plan.students, 'exercise')} of {counted(plan.problems, 'problem')} to {students}. "
        "Beside that folder are printable.html and the answers, key.csv. "
        f"The seed is {plan.seed}. It is in the key too: keep both from the students."
    )
    sheets = [each.sheet for each in plan.own]
    if fixed := [sheet.title for sheet in sheets if not (sheet.exercise and sheet.exercise.varies)]:
        said += f" Every student has the same figures in {listed(fixed)}."
    return said


def _write_new(files: Iterator[tuple[Path, bytes]], count: int) -> None:
    """Writes those that are not there yet. After Cancel or a failure, none of them is left."""
    written: list[Path] = []
    try:
        for done, (path, data) in enumerate(files):
            report_progress(done / count)
            if not path.exists():
                with replacing(path) as file:
                    file.write(data)
                written.append(path)
    except (Cancelled, InputError, KeyboardInterrupt):
        for path in written:
            with suppress(OSError):
                path.unlink()
        raise


def _files(folder: Path, made: Sequence[Handout], seed: int) -> Iterator[tuple[Path, bytes]]:
    """One at a time, since each student's file may hold a large table."""
    yield folder / "key.csv", grid_as_csv(answer_key(made, seed)).encode(CSV_ENCODING, "replace")
    yield folder / "printable.html", as_html(printable(made)).encode(errors="replace")
    digits = max(len(str(len(made))), 2)
    for number, handout in enumerate(made, 1):
        packed = io.BytesIO()
        worksheets.pack(packed, handout.work)
        yield folder / "students" / f"exercise-{number:0{digits}}{worksheets.SUFFIX}", packed.getvalue()


def check_table_name(path: Path, kind: Output, roster: Path | None) -> None:
    """Raises InputError unless answers, scores or a file for upload may be written under this name."""
    if roster and is_same_file(path, roster):
        raise InputError(f"Cannot write {path.name}: it is the roster. Choose another name.")
    if kind is Output.UPLOAD and path.suffix.lower() != ".csv":
        raise InputError(f"Cannot write {path.name}: Moodle and Canvas import CSV, so end its name in .csv.")
    if path.suffix.lower() not in TABLE_SUFFIXES:
        raise InputError(f"Cannot write {path.name}: the name of a table ends in .xlsx or .csv.")


def mark_folder(folder: Path) -> list[HandIn]:
    """Marks every worksheet in or under the folder."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder}.")
    # macOS leaves a "._" twin beside each file on a USB stick.
    paths = sorted(p for p in folder.rglob("*") if worksheets.is_worksheet(p) and not p.name.startswith("._"))
    if not paths:
        raise InputError(f"There are no {worksheets.SUFFIX} files in {folder}.")
    marker, hand_ins = Marker(), []
    for path in in_stages(paths):
        name = path.relative_to(folder).as_posix()
        try:
            hand_ins.append(marker.hand_in(name, worksheets.load(path)))
        except InputError as error:
            hand_ins.append(HandIn.unreadable(name, str(error)))
    return hand_ins


def save_marks(path: Path, hand_ins: Sequence[HandIn]) -> str:
    """Writes a row for each problem, and returns a few sentences that say so."""
    grid = marks_grid([mark for each in hand_ins for mark in each.marks])
    check_cancel()
    save_grid(path, grid, Output.MARKS)
    said = f"Marked {counted(len(hand_ins), 'file')} into {path.name}."
    if unmarked := [each for each in hand_ins if not any(mark.standing for mark in each.marks)]:
        said += f" {len(unmarked)} could not be marked; the status column says why."
    if untouched := [each for each in hand_ins if each.is_untouched]:
        said += f" Not started: {len(untouched)}."
    return said


def read_roster(path: Path) -> Roster:
    """Reads a text table or a workbook's first sheet. Every cell stays text."""
    try:
        if path.stat().st_size > _ROSTER_BYTES:
            raise InputError(f"It is over the limit of {_ROSTER_BYTES // 10**6} MB.")
        rows, separator = _rows_of(path)
        if len(rows) < 2:
            raise InputError("It needs a row of headings, and a row for each student.")
        header, *body = rows
        for cells in body:
            if any(cells[len(header) :]):
                raise InputError(
                    f"The row that starts with {cells[0]} has more cells than there are headings. "
                    "Export the roster again."
                )
        return Roster(header, [cells[: len(header)] for cells in body], separator)
    except OSError as error:
        raise InputError(f"Cannot read the roster {path.name}: {reason(error)}.") from error
    except (InputError, csv.Error) as error:
        raise InputError(f"Cannot read the roster {path.name}. {error}") from error


def save_grades(path: Path, book: Gradebook) -> str:
    """Writes a workbook, or CSV with the roster's own separator, and returns a sentence that says so."""
    grades, roster = book.for_reading(), book.roster
    if path.suffix.lower() == ".xlsx":
        save_grid(path, grades, Output.GRADES)
    else:
        _save_csv(path, grades, roster.separator, added=len(grades.header) - len(roster.header))
    return f"Wrote the scores to {path.name}, for reading. Moodle and Canvas need the file for upload."


def save_upload(path: Path, upload: Upload) -> str:
    """Writes the file for Moodle or Canvas to import, and returns a few sentences that say so."""
    _save_csv(path, upload.grid, upload.roster.separator, added=1)
    return f"Wrote {path.name} for upload. {upload.summary}"


def _save_csv(path: Path, grid: Grid, separator: str, added: int) -> None:
    """The last `added` columns are always in quotes, which tells the file from one that was saved again.

    The others have quotes only where needed, since Canvas cannot read one straight after the byte-order mark.
    """
    text = io.StringIO()
    plain = csv.writer(text, delimiter=separator, lineterminator="")
    in_quotes = csv.writer(text, delimiter=separator, lineterminator="", quoting=csv.QUOTE_ALL)
    to_the_end = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    for row in (grid.header, *grid.rows):
        cells = [_inert(cell) for cell in row]
        (in_quotes if any(map(_COULD_SPLIT.search, cells)) else plain).writerow(cells[:-added])
        text.write(separator)
        to_the_end.writerow(cells[-added:])
    write_text(path, text.getvalue(), CSV_ENCODING)


def _inert(cell: Cell) -> str:
    if isinstance(cell, Amount):
        return cell.for_spreadsheet()
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _rows_of(path: Path) -> tuple[list[list[str]], str]:
    """The rows that hold anything, and the separator to write them with."""
    if path.suffix.lower() in _WORKBOOKS:
        from core.files.tables.workbook import first_sheet_as_text  # Loads numpy.

        with path.open("rb") as file:
            rows = first_sheet_as_text(file, zipped=path.suffix.lower() != ".xls")
        return list(filter(_holds_anything, rows)), ","
    text = decode(path.read_bytes())

    def split_at(separator: str) -> Iterator[list[str]]:
        return filter(_holds_anything, csv.reader(io.StringIO(text, newline=""), delimiter=separator))

    def columns_with(separator: str) -> int:
        """A separator has to split the students' rows too: a heading such as "Quiz: One" has a colon."""
        header, *body = [len(row) for row in islice(split_at(separator), _ROWS_TRIED)] or [0]
        return min(header, max(body, default=0))

    separator = max(_ROSTER_SEPARATORS, key=columns_with)
    return list(split_at(separator)), separator


def _holds_anything(row: list[str]) -> bool:
    return any(cell.strip() for cell in row)
