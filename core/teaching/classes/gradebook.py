"""One score for each student, from the marked hand-ins, and the table that Moodle or Canvas imports."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from decimal import Decimal

from core.base.findings import InputError
from core.base.record import Value
from core.teaching.classes.marking import HandIn, Stage
from core.teaching.classes.roster import Match, Roster, are_other_names, id_key, name_key
from core.text.digits import fixed
from core.text.grid import Amount, Cell, Grid
from core.text.numbers import NumberError, read_number, readings
from core.text.phrases import counted, listed, quoted, short_name
from core.worksheet.saved import Edition

_FULL_SCORE = 100
_PLACES = 2  # As both gradebooks show.
_MOST_POINTS = 10**6
_LONGEST_HEADING = 120
_SEPARATOR_NAMES = {";": "semicolon", "\t": "tab", ":": "colon"}
LINE_HEADINGS = ("Student", "ID", "Score", "Status", "File")

ByHand = Mapping[str, int | None]


class StudentGrade(Value):
    """The result for one row of the roster."""

    score: Decimal | None  # None if nothing that can be scored was handed in.
    flags: tuple[str, ...] = ()  # What the instructor should look at.
    hand_in: HandIn | None = None  # The one that counts. None if it is missing.

    @property
    def status(self) -> str:
        progress = self.hand_in.progress if self.hand_in else "missing"
        return "; ".join((progress, *self.flags))


class ClassLine(Value):
    """A line in the list of the class: a hand-in, or a student who has none."""

    cells: tuple[Cell, ...]  # Under `LINE_HEADINGS`.
    hand_in: HandIn | None
    row: int | None  # In the roster. None for a hand-in that is nobody's.


class Gradebook:
    """Gives each hand-in to at most one student, and each student the score of at most one hand-in.

    `by_hand` holds the instructor's own matches: for each file, a row of the roster, or None for nobody.
    """

    def __init__(
        self, hand_ins: Sequence[HandIn], roster: Roster | None = None, by_hand: ByHand | None = None
    ) -> None:
        self._hand_ins, self._own_roster, self.by_hand = hand_ins, roster, by_hand or {}
        self.roster = roster or _roster_of(hand_ins)
        self.unmatched: list[HandIn] = []
        self._matched: dict[int, list[tuple[HandIn, Match]]] = defaultdict(list)
        self._named_elsewhere: dict[int, list[str]] = defaultdict(list)
        self._holders: dict[tuple[str, int], list[tuple[HandIn, int | None]]] = defaultdict(list)
        sets = Counter(each.set_key for each in hand_ins if each.is_readable)
        self._class_set = max(sets, key=lambda key: (sets[key], key or ""), default=None)
        self._class_problem = _shared_problem(hand_ins)
        for each in hand_ins:
            self._place(each)
        self.grades = {row: self._grade(row) for row in self.roster.students}

    def with_match(self, hand_in: HandIn, row: int | None) -> "Gradebook":
        """Gives a hand-in to the student in this row, or to nobody, whatever name and ID it has."""
        return Gradebook(self._hand_ins, self._own_roster, {**self.by_hand, hand_in.file: row})

    def with_roster(self, roster: Roster) -> "Gradebook":
        """A match by hand is kept if its student is on the new roster too."""
        kept: dict[str, int | None] = {}
        for file, row in self.by_hand.items():
            if row is None:
                kept[file] = None
            elif match := roster.find(self.roster.name_in(row), self.roster.id_in(row)):
                kept[file] = match.row
        return Gradebook(self._hand_ins, roster, kept)

    @property
    def hand_ins(self) -> list[HandIn]:
        """All of them. One that was matched by hand has its student's name."""
        rows = ((each, self.by_hand.get(each.file)) for each in self._hand_ins)
        return [each if row is None else each.under_name(self.roster.name_in(row)) for each, row in rows]

    @property
    def without_duplicates(self) -> list[HandIn]:
        """The hand-in that counts for each student, and those that are nobody's."""
        return [*(grade.hand_in for grade in self.grades.values() if grade.hand_in), *self.unmatched]

    @property
    def summary(self) -> str:
        grades = self.grades.values()
        scores = [grade.score for grade in grades if grade.score is not None]
        said = f"{len(scores):,} of {counted(len(grades), 'student')} scored"
        said += f", with a mean of {fixed(sum(scores, Decimal(0)) / len(scores), 1)}." if scores else "."
        counts = {
            "Missing": sum(1 for grade in grades if grade.hand_in is None),
            "Flagged": sum(1 for grade in grades if grade.flags),
            "Unmatched hand-ins": len(self.unmatched),
        }
        return " ".join([said, *(f"{what}: {count:,}." for what, count in counts.items() if count)])

    @property
    def rule(self) -> str:
        """How the scores were worked out."""
        counted_tries = {grade.hand_in.counts_tries for grade in self.grades.values() if grade.hand_in}
        later = "Where an assignment counts tries, a" if len(counted_tries) > 1 else "A"
        half = f"{later} right answer after the first try earns a half. " if True in counted_tries else ""
        return (
            f"A right answer earns 1. {half}A question that was shown, skipped or not answered earns "
            "nothing. A problem scores the mean of its questions, and the score is the mean of the problems, "
            "out of 100."
        )

    def for_reading(self) -> Grid:
        """The roster as it came, and then each student's score and status. It is not for an import."""
        taken = self.roster.header
        added = [name if name not in taken else f"BIC {name}" for name in ("score", "status")]
        rows = ((*cells, *self._result(row)) for row, cells in enumerate(self.roster.rows))
        return Grid((*taken, *added), tuple(rows))

    def class_grid(self, only_problems: bool = False) -> Grid:
        """The class to read. With `only_problems`, only those who are missing or flagged."""
        lines = (line for line in self.lines(only_problems) if line.row is not None)
        return Grid(LINE_HEADINGS, tuple(line.cells for line in lines))

    def unmatched_grid(self) -> Grid:
        return Grid(LINE_HEADINGS, tuple(self._uncounted(each, None).cells for each in self.unmatched))

    def lines(self, only_problems: bool) -> list[ClassLine]:
        """The unmatched hand-ins, and then each student, with any further hand-ins of theirs beneath."""
        lines = [self._uncounted(each, None) for each in self.unmatched]
        for row, grade in self.grades.items():
            if not only_problems or grade.flags or grade.hand_in is None:
                who = self.roster.name_in(row), self.roster.id_in(row)
                file = grade.hand_in.file if grade.hand_in else ""
                lines.append(ClassLine((*who, *self._result(row), file), grade.hand_in, row))
                lines += (
                    self._uncounted(each, row) for each, _ in self._matched[row] if each is not grade.hand_in
                )
        return lines

    def _uncounted(self, hand_in: HandIn, row: int | None) -> ClassLine:
        """With the name and the ID that were typed."""
        status = self._why_unmatched(hand_in) if row is None else "does not count: another hand-in does"
        cells = hand_in.student, hand_in.student_id, _score_cell(_score_of(hand_in)), status, hand_in.file
        return ClassLine(cells, hand_in, row)

    def _why_unmatched(self, hand_in: HandIn) -> str:
        if not hand_in.is_readable:
            return Stage.UNREADABLE.value
        if hand_in.file in self.by_hand:
            return "unmatched: you gave it to nobody"
        if not hand_in.student and not hand_in.student_id:
            return "unmatched: it has no name and no ID"
        if len(namesakes := self.roster.rows_named(hand_in.student)) > 1:
            return f"unmatched: {len(namesakes)} students have this name"
        return "unmatched: no student was found by this name or ID"

    def _result(self, row: int) -> tuple[Cell, Cell]:
        grade = self.grades.get(row)
        return (_score_cell(grade.score), grade.status) if grade else ("", "")

    def _place(self, hand_in: HandIn) -> None:
        match = self.roster.find(hand_in.student, hand_in.student_id)
        if hand_in.file in self.by_hand:
            match = None if (row := self.by_hand[hand_in.file]) is None else Match(row, True, None)
        if match is None:
            self.unmatched.append(hand_in)
        else:
            self._matched[match.row].append((hand_in, match))
            if match.named_row is not None:
                self._named_elsewhere[match.named_row].append(hand_in.file)
        is_named = hand_in.file not in self.by_hand and (hand_in.student or hand_in.student_id)
        if hand_in.copy and (match or is_named):
            self._holders[hand_in.copy].append((hand_in, match.row if match else None))

    def _grade(self, row: int) -> StudentGrade:
        flags = [f"{file} has this name, but another student's ID" for file in self._named_elsewhere[row]]
        if not self._matched[row]:
            return StudentGrade(None, tuple(flags))
        # Of several, the highest score counts, unless it may be someone else's or for another assignment.
        hand_in, match = max(
            self._matched[row],
            key=lambda each: (self._is_own(*each), self._is_what_was_set(each[0]), each[0].score),
        )
        if others := [each for each, _ in self._matched[row] if each is not hand_in]:
            passed_over = listed(f"{each.file} ({_score_of(each)})" for each in others)
            flags.append(f"duplicate: {hand_in.file} counts, and not {passed_over}")
        flags += self._doubts_of_identity(hand_in, match)
        if hand_in.altered:
            flags.append(f"altered: problem {listed(hand_in.altered)} earned nothing")
        score = _score_of(hand_in)
        if hand_in.set_key != self._class_set:
            flags.append("not from the set that most of the class handed in")
            if hand_in.set_key is None and hand_in.edition is Edition.CURRENT:
                score = None  # Anyone can make up an easy worksheet.
        elif not self._is_what_was_set(hand_in):
            flags.append("not the exercise that most of the class handed in")
        return StudentGrade(score, tuple(flags), hand_in)

    def _is_own(self, hand_in: HandIn, match: Match) -> bool:
        """False if the name that was typed suggests another student, who mistyped an ID."""
        is_other_name = are_other_names(self.roster.name_in(match.row), hand_in.student)
        return hand_in.file in self.by_hand or (match.named_row is None and not is_other_name)

    def _is_what_was_set(self, hand_in: HandIn) -> bool:
        return hand_in.set_key == self._class_set and self._class_problem in (None, hand_in.single_problem)

    def _doubts_of_identity(self, hand_in: HandIn, match: Match) -> list[str]:
        flags = []
        if hand_in.file in self.by_hand:
            flags.append("matched by hand")
        elif not self._is_own(hand_in, match):
            flags.append(f"matched by ID, but the name typed is {quoted(hand_in.student)}")
        elif not match.by_id and hand_in.student_id and self._own_roster:
            flags.append(f"matched by name, since the ID {quoted(hand_in.student_id)} is not on the roster")
        holders = self._holders[hand_in.copy] if hand_in.copy else []
        others = dict.fromkeys(
            each.student or each.student_id or each.file for each, row in holders if row != match.row
        )
        if others:
            flags.append(f"same problems as another student: {listed(others, 3)}")
        return flags


def _shared_problem(hand_ins: Sequence[HandIn]) -> str | None:
    """The one exercise that more than half of the students handed in, if there is one."""
    done = {(name_key(each.student), each.single_problem) for each in hand_ins if each.student}
    students = {student for student, _ in done}
    commonest = Counter(problem for _, problem in done).most_common(2)
    if not commonest or (len(commonest) == 2 and commonest[0][1] == commonest[1][1]):
        return None
    problem, times = commonest[0]
    return problem if 2 * times > len(students) else None


def _roster_of(hand_ins: Sequence[HandIn]) -> Roster:
    """The students who handed something in, for a class that has no roster."""
    by_id: dict[str, list[HandIn]] = defaultdict(list)  # One hand-in for each student who typed that ID.
    for each in sorted(hand_ins, key=lambda each: not each.student):  # Those with a name come first.
        if (key := id_key(each.student_id)) and all(_are_two_students(each, other) for other in by_id[key]):
            by_id[key].append(each)
    rows = [(each.student, each.student_id) for holders in by_id.values() for each in holders]
    named = {name_key(name) for name, _ in rows} | {""}
    by_name = {name_key(each.student): (each.student, "") for each in hand_ins if not id_key(each.student_id)}
    rows += [row for key, row in by_name.items() if key not in named]
    return Roster(("student", "id"), sorted(rows, key=lambda row: (row[0].casefold(), row[1])))


def _are_two_students(one: HandIn, other: HandIn) -> bool:
    """One ID can be typed by two, as "none" is. They then have other names, and were given other files."""
    return one.copy != other.copy and are_other_names(one.student, other.student)


def _score_of(hand_in: HandIn) -> Decimal | None:
    return fixed(hand_in.points(Decimal(_FULL_SCORE)), 1) if hand_in.is_readable else None


def _score_cell(score: Decimal | None) -> Cell:
    return "" if score is None else Amount(score)


class Upload:
    """The table to import: who each student is, and the points in one column.

    Neither Moodle nor Canvas rescales what it imports, so the table holds points. In both, an empty cell
    erases the grade that was there, so a student with no score has no row.

    Raises InputError if the points are unknown or nobody has a score.
    `typed_points` is empty to take the roster's own. `called` is how a message names them.
    """

    def __init__(self, book: Gradebook, column: int, typed_points: str, called: str) -> None:
        self.roster, self._column, self._unmatched = book.roster, column, len(book.unmatched)
        self._out_of = _out_of(book.roster, column, typed_points, called)
        self._points = {
            row: fixed(grade.hand_in.points(self._out_of), _PLACES)
            for row, grade in book.grades.items()
            if grade.hand_in and grade.score is not None
        }
        if not self._points:
            raise InputError("No student on the roster has a score, so there is nothing to upload.")

    @property
    def grid(self) -> Grid:
        roster, identifying = self.roster, self.roster.identifying_columns
        possible = dict.fromkeys(roster.points_rows, self._out_of)
        rows: tuple[tuple[Cell, ...], ...] = tuple(
            (*(roster.rows[row][column] for column in identifying), Amount(points))
            for row, points in sorted((possible | self._points).items())
        )
        return Grid(tuple(roster.header[column] for column in (*identifying, self._column)), rows)

    @property
    def summary(self) -> str:
        """What an import will do, and what to choose in its form."""
        roster, heading = self.roster, _named(self.roster.header[self._column])
        said = [
            f"It gives {counted(len(self._points), 'student')} points out of {self._out_of:f} in {heading}."
        ]
        if graded := sum(roster.rows[row][self._column].strip() not in ("", "-") for row in self._points):
            said.append(f"That replaces {counted(graded, 'score')} that the column already has.")
        if len(self._points) < len(roster.students):
            said.append("Students with no score are not in it, and keep what they have in that column.")
        if self._unmatched:
            said.append(f"It leaves out {counted(self._unmatched, 'unmatched hand-in')}.")
        # Canvas, which alone has that row, asks nothing. Moodle cannot place a row whose ID is empty.
        if not roster.points_rows:
            if separator := _SEPARATOR_NAMES.get(roster.separator):
                said.append(f"Its separator is the {separator}.")
            if (ids := roster.id_column_of(list(self._points))) is not None:
                said.append(f"In Moodle, identify users by {_named(roster.header[ids])}.")
        return " ".join(said)


def column_headed(roster: Roster, typed: str) -> int:
    """The column with this heading. Capitals, and parts such as "Quiz:" or "(Real)", may be left out."""
    headings, typed = roster.grade_columns, typed.strip()
    if not headings:
        raise InputError(
            "The roster has no column for the points. "
            "Make the assignment in Moodle or Canvas first, and then export the gradebook as the roster."
        )
    found = [column for column, heading in headings.items() if heading == typed] or [
        column
        for column, heading in headings.items()
        if re.fullmatch(rf"([^:]+:\s*)?{re.escape(typed)}(\s*\([^()]*\))?", heading, re.IGNORECASE)
    ]
    if len(found) > 1:
        alike = listed(_named(headings[column]) for column in found)
        raise InputError(f"{quoted(typed)} could be any of the columns {alike}. Give one whole heading.")
    if not found:
        choices = listed(map(_named, headings.values()), most=12, last="or")
        raise InputError(f"The roster has no column {quoted(typed)} that can take points. Choose {choices}.")
    return found[0]


def points_shown(roster: Roster, column: int) -> Decimal | None:
    """The column's points, if the roster shows them."""
    found = {reading.value for reading in readings(roster.points_possible(column)).values()}
    return Decimal(f"{found.pop().normalize():f}") if len(found) == 1 and min(found) > 0 else None


def _out_of(roster: Roster, column: int, typed: str, called: str) -> Decimal:
    heading, shown = _named(roster.header[column]), points_shown(roster, column)
    if not typed.strip():
        if shown is None:
            raise InputError(
                f"{called} is needed, since the roster does not show how many points {heading} has."
            )
        return shown
    try:
        points = read_number(typed).value
    except NumberError as error:
        raise InputError(f"{called} {error}.") from None
    if not 0 < points <= _MOST_POINTS:
        raise InputError(f"{called} is {quoted(typed)}, but it must be above 0 and at most {_MOST_POINTS:,}.")
    if shown is not None and points != shown:
        raise InputError(
            f"{called} is {quoted(typed)}, but the roster says that {heading} has {shown:f} points. "
            "To change that, edit the assignment in the gradebook, and export it again."
        )
    return points


def _named(heading: str) -> str:
    """Moodle's headings are long, and the user may have to type one."""
    return f"“{short_name(heading, _LONGEST_HEADING)}”"
