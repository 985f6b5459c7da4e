"""The `.bicsheet` file: a zip of versioned JSON and, when there is one, the table.

An older file is brought up to today's format in steps, one for each format. The steps work on plain JSON and
use no record, so later changes cannot break them. They do not trust its shape: a part of the wrong shape
stays as it is, so the reader refuses it later, with its path.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo
from zlib import crc32

import msgspec
from msgspec.structs import replace

from core.base import limits
from core.base.about import NAME
from core.base.findings import InputError
from core.base.record import Record
from core.files.disk import DAMAGE, reason, replacing
from core.tables.table import Table
from core.worksheet.fingerprints import problem_fingerprint, search_inputs
from core.worksheet.saved import SavedWork

SUFFIX = ".bicsheet"
FORMAT = "bic-worksheet"
_MEMBER = "worksheet.json"
_TABLE = "table/"
# The comment of an archive that a command saved. It is no part of the work, so any other save drops it.
_FROM_A_COMMAND = b"saved by a command"
_FIRST_NAME_AT = 30  # Where a zip archive has the name of its first member.

_Json = dict[str, Any]


class _Header(msgspec.Struct):
    format: str
    version: int


class _Contents(Record):
    format: str
    version: int
    work: SavedWork


def is_worksheet(path: Path) -> bool:
    """Goes by the name's ending alone."""
    return path.suffix.lower() == SUFFIX


def begins_as_worksheet(path: Path) -> bool:
    """Recognizes a worksheet that was saved under a name with another ending."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(_FIRST_NAME_AT + len(_MEMBER))
            return start.startswith(b"PK") and start[_FIRST_NAME_AT:] == _MEMBER.encode()
    return False


def is_from_a_command(path: Path) -> bool:
    """Whether it holds only what a command saved, and so nothing that anyone typed in the window."""
    with suppress(OSError, *DAMAGE), ZipFile(path) as archive:
        return archive.comment == _FROM_A_COMMAND
    return False


def save(path: Path, work: SavedWork, from_a_command: bool = False) -> SavedWork:
    """Writes a file that is known to open, or else raises InputError and leaves the old file as it was.

    Returns what was stored. That lacks the search's result, which can be found again, if it was in the way.
    """
    with replacing(path) as file:
        problem = _pack_and_reopen(file, work)
        if problem and work.search:
            work = replace(work, search=None)
            problem = _pack_and_reopen(file, work)
        if problem:
            raise InputError(f"Cannot save {path.name}, because it would not open again: {problem}")
        if from_a_command:
            with ZipFile(file, "a") as archive:
                archive.comment = _FROM_A_COMMAND
    return work


def _pack_and_reopen(file: BinaryIO, work: SavedWork) -> str | None:
    """Why `load` would refuse the file, if it would. The reader itself judges, so the two cannot disagree."""
    file.seek(0)
    file.truncate()
    try:
        pack(file, work)
        with ZipFile(file) as archive:
            _unpack(archive)
    except InputError as error:
        return str(error)
    except DAMAGE as error:
        return f"{error}."
    return None


def pack(file: BinaryIO, work: SavedWork) -> None:
    """Writes the work to an open file, in today's format, without checking that it would open again."""
    tables: dict[str, Table] = {}  # An assignment can have one for each problem.

    def folder_for(table: Table) -> str:
        folder = f"table-{len(tables) + 1}/" if tables else _TABLE
        tables[folder] = table
        return folder

    contents = msgspec.to_builtins(_Contents(FORMAT, VERSION, work), enc_hook=folder_for)
    # msgspec's own encoder refuses half a character, which a file's name or a paste can bring.
    text = json.dumps(contents, ensure_ascii=False).encode(errors="replace")
    with ZipFile(file, "w") as archive:
        # A bare ZipInfo has a fixed date, so the same work always gives the same bytes.
        archive.writestr(ZipInfo(_MEMBER), msgspec.json.format(text), ZIP_DEFLATED)
        for folder, table in tables.items():
            from core.files.tables.storage import write_table  # Loads numpy.

            write_table(archive, table, folder)


def load(path: Path) -> SavedWork:
    """Opens a worksheet of today's format or an older one, or raises an InputError that names the file."""
    try:
        with ZipFile(path) as archive:
            return _unpack(archive)
    except InputError as error:
        raise InputError(f"Cannot open {path.name}: {error}") from error
    except OSError as error:
        raise InputError(f"Cannot open {path.name}: {reason(error)}.") from error
    except DAMAGE as error:
        raise InputError(
            f"Cannot open {path.name}: it is damaged, or is not a worksheet ({error})."
        ) from error


def _unpack(archive: ZipFile) -> SavedWork:
    folders: list[object] = []

    def table(kind: type, folder: object) -> Table:
        from core.files.tables.storage import load_table  # Loads numpy.

        if folder in folders:  # Or else one table could fill the memory many times over.
            raise ValueError("two problems share a table")
        folders.append(folder)
        return load_table(archive, str(folder))

    text = _read_json(archive)
    version = _version_of(text)
    if version == VERSION:
        work = msgspec.json.decode(text, type=_Contents, dec_hook=table).work
    else:
        work = _upgraded(msgspec.json.decode(text), version, table)
    for sheet in work.sheets:
        if len({candidate.id for candidate in sheet.candidates}) < len(sheet.candidates):
            raise ValueError("two candidates share an id")
    return work


def _read_json(archive: ZipFile) -> bytes:
    if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
        raise InputError(f"it unpacks to more than the limit of {limits.UNPACKED_BYTES // 10**9} GB.")
    if _MEMBER not in archive.namelist():
        raise InputError(f"it is not a worksheet, since it holds no {_MEMBER}.")
    size = archive.getinfo(_MEMBER).file_size
    if size > limits.WORKSHEET_JSON_BYTES:
        raise InputError(f"its {_MEMBER} is over the limit of {limits.WORKSHEET_JSON_BYTES // 10**9} GB.")
    with archive.open(_MEMBER) as member:
        return member.read(size + 1)


def _version_of(text: bytes) -> int:
    header = msgspec.json.decode(text, type=_Header)
    if header.format != FORMAT or header.version < 1:
        raise InputError("it is not a worksheet of this program.")
    if header.version > VERSION:
        raise InputError(f"a newer version of {NAME} saved it (format {header.version}). Update the program.")
    return header.version


def _upgraded(contents: _Json, version: int, table: Callable[[type, object], Table]) -> SavedWork:
    """The work in a file of an older version. `table` loads each table that it names."""
    work = _object_at(contents, "work")
    old_fingerprints = (_format_1_problem(work), _format_1_search(work)) if version == 1 else None
    for number in range(version, VERSION):
        _STEPS[number](work)
    read = msgspec.convert(contents, _Contents, dec_hook=table).work
    return _after_format_1(read, *old_fingerprints) if old_fingerprints else read


def _after_format_1(work: SavedWork, old_problem: str, old_search: str | None) -> SavedWork:
    """The part of the upgrade that needs the table, and so follows reading. No saved fit may change.

    The tries and the search that were current get today's fingerprints. Stale ones keep theirs, which match
    nothing.
    """
    if work.worksheet.data:
        from core.files.format_1_fits import with_saved_fits  # Loads numpy.

        work = with_saved_fits(work, work.worksheet.data)
    tries, search = work.progress.tries, work.search
    if tries:
        problem = problem_fingerprint(work.worksheet)
        tries = tuple(replace(t, problem=problem) if t.problem == old_problem else t for t in tries)
    if search and search.inputs == old_search:
        search = replace(search, inputs=search_inputs(work.worksheet))
    return replace(work, progress=replace(work.progress, tries=tries), search=search)


def _to_format_2(work: _Json) -> None:
    """Rewrites `work` in place. Each change of the format is one call here."""
    for candidate in _objects_in(_object_at(work, "worksheet"), "candidates"):
        _tag_weights(_object_at(candidate, "printed"))
    _keep_questions(work)


def _keep_questions(work: _Json) -> None:
    """An exercise, or work that has been started, goes on with the questions that format 1 asked."""
    if _object_at(work, "worksheet", "exercise") or _object_at(work, "progress").get("tries"):
        work.setdefault("progress", {})
        _object_at(work, "progress")["edition"] = "format-1"


def _tag_weights(printed: _Json) -> None:
    """Format 1 held a name, or "" for no weights, "?" for unnamed ones, and null for unknown."""
    match printed.pop("weights", ""):
        case "":
            pass
        case "?":
            printed["weighting"] = {"type": "unnamed"}
        case None:
            printed["weighting"] = {"type": "unknown"}
        case name:
            printed["weighting"] = {"type": "named", "name": name}


def _format_1_problem(work: _Json) -> str:
    """The `problem` of the tries that were made on the worksheet as it was saved."""
    sheet = _object_at(work, "worksheet")
    unnamed = [
        {key: value for key, value in candidate.items() if key != "name"}
        for candidate in _objects_in(sheet, "candidates")
    ]
    return _crc([unnamed, sheet.get("decimal", ""), _data(sheet)])


def _format_1_search(work: _Json) -> str | None:
    """The `inputs` of a search of the worksheet as it was saved, or None if its result cannot be trusted."""
    sheet = _object_at(work, "worksheet")
    settings, folds = _object_at(sheet, "search"), _object_at(sheet, "folds")
    if not settings.get("cross_validate"):
        return _crc([_data(sheet), settings, None])
    if folds.get("scheme") == "groups" and folds.get("count", 10) is None:
        return None  # The program of that format left out one row at a time, and ignored the groups.
    return _crc([_data(sheet), settings, folds])


def _data(sheet: _Json) -> list[object] | None:
    data = _object_at(sheet, "data")
    return [data.get("digest"), data.get("corrections", {}), data.get("weights")] if data else None


def _crc(parts: list[object]) -> str:
    """Format 1 hashed its records as compact JSON, with the fields and the order that the file has."""
    return f"{crc32(msgspec.json.encode(parts)):08x}"


def _to_format_3(work: _Json) -> None:
    """Rewrites `work` in place, so that whatever was set or answered is marked by the rules that it had."""
    assignment, tries = _object_at(work, "assignment"), _objects_in(_object_at(work, "progress"), "tries")
    if "seed" in assignment:
        assignment["set_name"] = str(assignment.pop("seed"))  # Its key and its marks call the set so.
    if assignment or tries or _object_at(work, "worksheet", "exercise"):
        work.setdefault("progress", {})
        _object_at(work, "progress")["counts_tries"] = True
    for attempt in tries:
        if attempt.get("question") == "final_answer":
            attempt["in_row_order"] = True


def _object_at(start: _Json, *path: str) -> _Json:
    """The object that these keys lead to, or an empty one that is no part of the file."""
    for key in path:
        found = start.get(key)
        start = found if isinstance(found, dict) else {}
    return start


def _objects_in(parent: _Json, key: str) -> list[_Json]:
    """The objects in the list under this key."""
    found = parent.get(key)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


# Each takes the file's `work` from the format with this number to the next, in place.
_STEPS: dict[int, Callable[[_Json], None]] = {1: _to_format_2, 2: _to_format_3}
VERSION = max(_STEPS) + 1
