"""A class list as Moodle or Canvas exports it, and finding a student in it."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from core.base.findings import InputError
from core.base.record import Value
from core.text.phrases import listed, quoted

# Headings are compared in lower case, with letters and digits only, and without accents.
# The IDs that students know come first. Canvas's own "ID" is last, since it can equal another's SIS ID.
_ID_HEADINGS = (
    "sisuserid|idnumber|student(id|number|no)|matriculationnumber|matrikelnummer|idnummer|numerodeid",
    "sisloginid|loginid|login|username|userid|netid|integrationid",
    "email(address)?|emailadresse",
    "id|identifier",
)
_FULL_NAME = "student|name|fullname|studentname"
_FIRST_NAME = "firstnames?|givennames?|forenames?|first|vorname|prenom|nombre"
_LAST_NAME = "last(name)?|surname|familyname|nachname|nom(defamille)?|apellidos?"
# In every language, Moodle exports the two names first, then the IDs, the email address, and the grades.
_MOODLE_NAMES = (0, 1)
_ONE_WORD = re.compile(r"\S+")
_NAME = re.compile(r"[^\d@]*[^\W\d][^\d@]*")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+")
# Unlike a grade or a row's number, an ID has three characters or more, and no decimal mark.
_ID = re.compile(r"(?=.*\d)[\w/-]{3,}")
_CANVAS_ASSIGNMENT = re.compile(r"\(\d+\)")  # Only an assignment's heading has its number.
_POINTS = "Points Possible"
_MOODLE_TOTAL = re.compile(r"^[^:]* total \(\w+\)")
_SECONDS_SINCE_1970 = re.compile(r"\d{10}")
# Unicode does not take these letters apart into a plain one and an accent.
_WITHOUT_STROKES = str.maketrans("øłđı", "oldi")


class Match(Value):
    """The row that a hand-in belongs to."""

    row: int
    by_id: bool
    named_row: int | None  # Another student's row, if the hand-in has that one's name.


class Roster:
    """The rows stay exactly as they were read, so that they can go back."""

    def __init__(self, header: Sequence[str], rows: Sequence[Sequence[str]], separator: str = ",") -> None:
        self.header, self.separator = tuple(header), separator
        self.rows = tuple((*row, *[""] * (len(header) - len(row))) for row in rows)
        emails = self._email_column()
        first, full, last = (self._columns(each)[:1] for each in (_FIRST_NAME, _FULL_NAME, _LAST_NAME))
        self._has_full_name = bool(full) and not (first and last)
        # Beside "Vorname" or "Surname" alone, "Name" may be the other half of the name, or all of it.
        self._name_columns = first + last if first and last else first + full + last
        if not (full or (first and last)) and self._begins_with_names(emails):
            self._name_columns = [c for c in _MOODLE_NAMES if self._could_hold_names(c)] or self._name_columns
        self._id_columns = self._find_id_columns(emails)
        if not self._id_columns and not self._name_columns:
            raise InputError(
                f"It has no column of names or IDs: its first row has {listed(map(quoted, header))}. "
                "Head a column Name, or ID number."
            )
        # Canvas has a row with the points that each column is out of. Other rosters have none.
        self.points_rows = [row for row, cells in enumerate(self.rows) if cells[0].strip() == _POINTS]
        self.students = [row for row in range(len(rows)) if self._is_student(row)]
        self._by_name: dict[str, list[int]] = defaultdict(list)
        self._by_id: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for row in self.students:
            self._by_name[name_key(self.name_in(row))].append(row)
            for column in self._id_columns:
                self._by_id[id_key(self.rows[row][column])].append((row, column))

    @property
    def identifying_columns(self) -> list[int]:
        """Those that say who a student is. Canvas refuses a file that lacks any up to its Section."""
        if "Section" in self.header and "ID" in self.header[1:3]:
            return list(range(self.header.index("Section") + 1))
        return sorted({*self._name_columns, *self._id_columns})

    @property
    def grade_columns(self) -> dict[int, str]:
        """The headings of those that can take points: not totals, notes, or the time of Moodle's export."""
        return {
            column: self.header[column].strip()
            for column in range(self.identifying_columns[-1] + 1, len(self.header))
            if self.header[column].strip()
            and (not self.points_rows or _CANVAS_ASSIGNMENT.search(self.header[column]))
            and not _MOODLE_TOTAL.search(self.header[column])
            and not any(map(_SECONDS_SINCE_1970.fullmatch, self._filled(column)))
        }

    def points_possible(self, column: int) -> str:
        """What Canvas's row of that name shows in a column. Other rosters have no such row."""
        return self.rows[self.points_rows[0]][column].strip() if self.points_rows else ""

    def id_column_of(self, rows: Sequence[int]) -> int | None:
        """The first column of IDs in which each of these rows has an ID of its own."""
        for column in self._id_columns:
            uses = Counter(self._filled(column))
            if all(uses[self.rows[row][column].strip()] == 1 for row in rows):
                return column
        return None

    def name_in(self, row: int) -> str:
        """The student's whole name. A part that another column already holds is not repeated."""
        parts = [self.rows[row][column].strip() for column in self._name_columns]
        whole = max(parts, key=len, default="")
        if self._has_full_name and all(_words(part) <= _words(whole) for part in parts):
            return whole
        return " ".join(parts).strip()

    def id_in(self, row: int) -> str:
        return next(filter(None, (self.rows[row][column].strip() for column in self._id_columns)), "")

    def rows_named(self, name: str) -> list[int]:
        return self._by_name.get(name_key(name), []) if name_key(name) else []

    def find(self, name: str, student_id: str) -> Match | None:
        """Matches by ID, or failing that by name. What fits several students matches none."""
        named = self.rows_named(name)
        having_id = self._by_id.get(id_key(student_id), []) if id_key(student_id) else []
        if both := {row for row, _ in having_id if row in named}:
            return Match(min(both), True, None) if len(both) == 1 else None
        only_named = named[0] if len(named) == 1 else None
        for column in self._id_columns:
            rows = [row for row, found_in in having_id if found_in == column]
            # Zeros count between 007 and 07, and in Canvas's own ID, which never has any to lose.
            if len(rows) > 1 or (self.header[column] == "ID" and "SIS User ID" in self.header):
                rows = [row for row in rows if self.rows[row][column].strip() == student_id.strip()]
            if len(rows) == 1:
                return Match(rows[0], True, only_named)
        return None if only_named is None else Match(only_named, False, None)

    def _columns(self, headings: str) -> list[int]:
        plain = (re.sub(r"[\W_]|\(s\)", "", _plain(heading)) for heading in self.header)
        return [column for column, heading in enumerate(plain) if re.fullmatch(headings, heading)]

    def _filled(self, column: int) -> list[str]:
        return [cell for row in self.rows if (cell := row[column].strip())]

    def _tells_apart(self, column: int, shape: re.Pattern[str]) -> bool:
        """Whether a column has values, no two the same, and each of this shape."""
        cells = self._filled(column)
        return 0 < len(cells) == len(set(cells)) and all(map(shape.fullmatch, cells))

    def _email_column(self) -> int | None:
        return next((c for c in range(len(self.header)) if self._tells_apart(c, _EMAIL)), None)

    def _begins_with_names(self, emails: int | None) -> bool:
        """Whether it is laid out as Moodle's export is, whatever its language."""
        if emails is not None:
            return emails >= len(_MOODLE_NAMES)
        columns = [self._filled(c) for c in _MOODLE_NAMES if c < len(self.header)]
        return sum(bool(cells) and all(map(_NAME.fullmatch, cells)) for cells in columns) == 2

    def _could_hold_names(self, column: int) -> bool:
        is_id = any(column in self._columns(headings) for headings in _ID_HEADINGS)
        return not is_id and not all(map(_ID.fullmatch, self._filled(column)))

    def _find_id_columns(self, emails: int | None) -> list[int]:
        """By their headings, and then by their values, which serves for a heading in any language."""
        headed = [column for headings in _ID_HEADINGS for column in self._columns(headings)]
        others = [c for c in range(len(self.header)) if c not in headed and c not in self._name_columns]
        if emails is not None:
            return headed + [c for c in others if c <= emails and self._tells_apart(c, _ONE_WORD)]
        mostly_filled = (c for c in others if 2 * len(self._filled(c)) > len(self.rows))
        return headed or [c for c in mostly_filled if self._tells_apart(c, _ID)][:1]

    def _is_student(self, row: int) -> bool:
        """Canvas's Test Student is not one, and nor is a row with no name and no ID."""
        is_test = "Section" in self.header and name_key(self.name_in(row)) == name_key("Test Student")
        return row not in self.points_rows and not is_test and bool(self.name_in(row) or self.id_in(row))


def name_key(name: str) -> str:
    """The same for "Last, First" and "first last", with or without accents."""
    return " ".join(sorted(re.sub(r"[,.\-‐–]", " ", _plain(name)).split()))


def are_other_names(one: str, other: str) -> bool:
    """Whether both are given, and they have no word in common."""
    first, second = _words(one), _words(other)
    return bool(first and second) and first.isdisjoint(second)


def id_key(student_id: str) -> str:
    """The same with or without leading zeros, which spreadsheets drop."""
    plain = "".join(_plain(student_id).split())
    return plain.lstrip("0") or plain[:1]


def _words(name: str) -> set[str]:
    return set(name_key(name).split())


def _plain(text: str) -> str:
    """In lower case, without accents, apostrophes, or the unseen marks that come along with a paste."""
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_WITHOUT_STROKES)
    seen = "".join(letter for letter in letters if unicodedata.category(letter) != "Cf")
    return re.sub(r"[\u0300-\u036f'’]", "", seen)
