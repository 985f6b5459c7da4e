"""Splits a paste into printouts, and hands each to the reader for its program."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from msgspec import Struct
from msgspec.structs import replace

from core.base import limits
from core.base.findings import InputError
from core.base.record import Value
from core.printouts import criteria_tables
from core.printouts.commands import assignments, known_as, printing_commands, with_changes_marked
from core.printouts.flaws import FitWarnings, own_flaw, warnings_in, with_flaw
from core.printouts.lines import (
    CoefficientsOnly,
    Incomplete,
    PrintoutLayout,
    PrintoutLines,
    Unrecognized,
    first,
    plain_lines,
    split_row,
)
from core.printouts.model import PrintedModel
from core.printouts.programs import gretl, labels, minitab, r_summary, r_tables, spss, stata, statsmodels
from core.printouts.refusals import Sighting, UnsupportedFit, left_out_messages, may_belong_to, other_fits
from core.printouts.repeats import joined_rows, without_repeats
from core.text.phrases import listed, quoted
from core.worksheet.candidates import TABLE, Measure
from core.worksheet.headed_tables import HeadedTable, first_headings, tables_in

_LAYOUTS = (
    r_summary.LAYOUT,
    r_tables.ANOVA,
    r_tables.LOGLIK,
    statsmodels.LAYOUT,
    gretl.LAYOUT,
    spss.LAYOUT,
    stata.LAYOUT,
    minitab.LAYOUT,
    *labels.LAYOUTS,
)
_LANDMARKS = [(layout, turn) for layout in _LAYOUTS for turn in range(len(layout.landmarks))]
_ANY_LANDMARK = re.compile(
    "|".join(f"(?P<landmark{i}>{layout.landmarks[turn]})" for i, (layout, turn) in enumerate(_LANDMARKS))
)
_MOST_PRINTED = 4 * limits.CANDIDATES  # A fit may be printed in several ways.

TOO_LARGE = (
    f"The printout is over the limit of {limits.PRINTOUT_BYTES // 10**6} MB. Keep only the models' output."
)
_TOO_MANY = f"The printout holds more than {limits.CANDIDATES} models, which is the limit for a worksheet."
_PROGRAMS = ("R", "statsmodels", "gretl", "SPSS", "PSPP", "Stata", "Minitab", *labels.PROGRAMS)
ANY_PROGRAM = listed(_PROGRAMS, len(_PROGRAMS), "or")
_WHAT_IS_READ = (
    f"A table of BICs can be read, and so can the output of {ANY_PROGRAM}, in English. "
    "Or type n, p and the RSS."
)
_NOT_IN_TABLE = "It is not known to be in the table of criteria, which was read instead."
_LINES_TO_TABLE = 10  # From the title of a summary.
_SAMPLE = 50_000  # The characters in which a printout is looked for, which has to be quick.
_FEWEST_DATA_ROWS = 3
# Cells between commas or semicolons, or else mere figures after a few labels.
_DATA_ROW = re.compile(r".*\S[,;]\S.*|(?:[^\s:=]+ ){0,3}[-+]?\d[-+\d.,:/eE ]*")


class Paste(Value):
    """What was read from a paste or a file."""

    models: tuple[PrintedModel, ...] = ()
    left_out: tuple[str, ...] = ()  # For each fit that cannot be used, a message that names it and says why.


class _Run(Struct):
    """Landmarks of one layout that follow each other, and so belong to one printout."""

    start: int  # The line of the first.
    layout: PrintoutLayout
    turns: list[int]  # Their places among the layout's landmarks.

    @property
    def is_fragment(self) -> bool:
        """One line from the middle of a layout, which another program could print too."""
        return len(self.turns) == 1 and self.turns[0] > 0


def is_printout(text: str) -> bool:
    """Whether pasted text, or a file's, is a program's regression output rather than a table.

    It is if it can be read as one, or if it is so clearly one that the reason for refusing it will help.
    """
    lines = plain_lines(text[:_SAMPLE])
    if other_fits(lines) and not _is_mostly_data(lines):
        return True
    if any(criteria_tables.is_from_a_console(table) for table in _criteria_in(text)):
        return True
    try:
        runs = _runs(lines)
        if not runs or _is_sheet_of_data(runs[0], lines):
            return False
        return any(len(run.turns) > 1 for run in runs) or bool(_read_models(lines).models)
    except InputError:
        return False


def holds_criteria(text: str) -> bool:
    """Whether it has a table of criteria. Between separators, that could also be opened as data."""
    return any(_criteria_in(text))


def _criteria_in(text: str) -> Iterator[HeadedTable]:
    return filter(criteria_tables.is_of_criteria, tables_in(text[:_SAMPLE]))


def _is_mostly_data(lines: Sequence[str]) -> bool:
    """Whether most lines are rows of cells, so that a title such as `Family: Fabaceae` names no fit."""
    rows = [line for line in lines if _DATA_ROW.fullmatch(line)]
    return 2 * len(rows) > len(lines)


def _is_sheet_of_data(run: _Run, lines: Sequence[str]) -> bool:
    """Excel puts its output on the sheet, beside or below the data."""
    numeric = [line for line in lines[: run.start] if len(re.findall(r'(?<![^\s,;"])-?\d', line)) > 1]
    return run.layout.program == "Excel" and len(numeric) >= _FEWEST_DATA_ROWS


def read_printout(text: str) -> Paste:
    """Every model in the text that can be used. Raises InputError if there is none."""
    if len(text) > limits.PRINTOUT_BYTES or len(text.encode(errors="replace")) > limits.PRINTOUT_BYTES:
        raise InputError(TOO_LARGE)
    paste = _read_models(plain_lines(text), text)
    if not paste.models and (headings := first_headings(text[:_SAMPLE])):
        raise criteria_tables.not_understood(headings)
    if not paste.models:
        raise InputError(f"No regression printout was recognized. {_WHAT_IS_READ}")
    if len(paste.models) > limits.CANDIDATES:
        raise InputError(_TOO_MANY)
    return paste


def _read_models(lines: Sequence[str], text: str = "") -> Paste:
    """Reads each printout, and each table of criteria in `text`. Says why any fit is left out.

    A table of deviances, or of coefficients alone, means something only beside a summary, so those come last.
    """
    sightings = other_fits(lines)
    refused: list[tuple[str, InputError]] = []  # Each with the name of its fit.
    suspects: list[str] = []
    printouts: list[list[PrintedModel]] = []
    tables: list[tuple[PrintoutLines, FitWarnings, FitWarnings]] = []
    unsummarized: list[tuple[PrintoutLines, CoefficientsOnly]] = []
    before: FitWarnings | None = None
    for run, block in _blocks(lines, sightings):
        is_suspect = may_belong_to(sightings, block)
        before = warnings_in(block.before, before)
        after = warnings_in(block.lines, FitWarnings())
        try:
            models = [with_flaw(model, block, before, after) for model in _read_block(run, block)]
        except r_tables.DeviancesOnly:
            tables.append((block, before, after))
        except CoefficientsOnly as error:
            unsummarized.append((block, error))
        except InputError as error:
            if not is_suspect:
                refused.append((known_as(block), error))
        else:
            if not is_suspect:
                printouts.append(models)
            elif models:
                suspects.append(block.program)
    summarized = [model for printout in printouts for model in printout]
    for block, before, after in tables:
        try:
            rows = r_tables.read_beside(block, summarized)
            printouts.append([m if m in summarized else with_flaw(m, block, before, after) for m in rows])
        except InputError as error:
            refused.append((known_as(block), error))
    criteria, faults = _read_tables(text, has_printouts=bool(printouts or refused))
    # Stata's table is in the terms of its own printouts, so its rows can stand beside them.
    printouts += [rows for rows in criteria if rows[0].program != TABLE]
    criteria = [rows for rows in criteria if rows[0].program == TABLE]
    if sum(map(len, [*printouts, *criteria])) > _MOST_PRINTED:
        raise InputError(_TOO_MANY)
    models = without_repeats(printouts)
    if rows := _rows_instead(models, criteria):
        names = {name for row in rows for name in (row.label, row.formula)}
        refused = [(name, error) for name, error in refused if isinstance(error, UnsupportedFit)]
        refused += [(model.name, InputError(_NOT_IN_TABLE)) for model in models]
        refused = [(name, error) for name, error in refused if name not in names]
        are_summaries = all(len(table) == 1 for table in criteria)
        sightings = [seen for seen in sightings if are_summaries and _lacks_a_table(lines, seen.line)]
        models, suspects, unsummarized = rows, [], []
    elif faults and not models and not refused:
        raise faults[0]
    refused += [("a table", fault) for fault in faults]
    for block, fit in unsummarized:
        if not any(fit.name in (model.formula, model.label) for model in models):
            refused.append((known_as(block), fit))
    # Only now, so that a flaw that one printout shows also takes the fit out of the tables that list it.
    refused += [(model.name, InputError(model.flaw)) for model in models if model.flaw]
    models = [model for model in models if not model.flaw]
    if not models and (sightings or refused):
        raise sightings[0].refusal if sightings else refused[0][1]
    return Paste(tuple(with_changes_marked(models, lines)), left_out_messages(sightings, refused, suspects))


def _read_tables(text: str, has_printouts: bool) -> tuple[list[list[PrintedModel]], list[InputError]]:
    """The rows of each table of criteria, and why any table cannot be read."""
    tables = list(islice(tables_in(text), _MOST_PRINTED + 1))
    if len(tables) > _MOST_PRINTED:
        raise InputError(_TOO_MANY)
    if has_printouts:  # Their own tables, and a list of one model's figures such as lmfit's, are theirs.
        tables = [t for t in tables if t.has_criterion and not (t.is_turned and len(t.rows) == 1)]
    read, faults = [], []
    for table, (block, warnings) in zip(tables, criteria_tables.blocks_of(text, tables), strict=True):
        try:
            read.append(criteria_tables.read_table(table, block, warnings))
        except InputError as error:
            faults += [error] if Measure.BIC in table.columns else []
    return read, faults


def _rows_instead(models: list[PrintedModel], tables: list[list[PrintedModel]]) -> list[PrintedModel]:
    """The models of the tables, if those hold more of them than the other printouts do.

    A BIC is not ranked beside an RSS, so it is one or the other. A named log-likelihood is like a row.
    """
    named = [[m] for m in models if m.label and m.route.measure is Measure.LOGLIK and m.n is None]
    others = len(models) - len(named)
    if not tables or sum(map(len, tables)) <= others:
        return []
    flaws = {model.label: model.flaw for model in models if model.label and model.flaw}
    rows = [replace(row, flaw=flaws.get(row.label, row.flaw)) for row in joined_rows([*tables, *named])]
    return rows if len(rows) > others else []


def _lacks_a_table(lines: Sequence[str], title: int) -> bool:
    """Whether this line starts the summary of a fit that prints no BIC, as lme4's does under REML."""
    return " fit by " in lines[title] and not first(r"\bBIC\b", lines[title : title + _LINES_TO_TABLE])


def _blocks(lines: Sequence[str], sightings: Sequence[Sighting]) -> Iterator[tuple[_Run, PrintoutLines]]:
    """Each printout's lines. They end where the next begins, or a fit that has no layout here."""
    runs = _runs(lines)
    edges = [0, *(run.start for run in runs), len(lines)]
    above = [lines[previous:start] for previous, start in pairwise(edges[:-1])]
    assigned: dict[str, str] = {}
    for run, end, before, command in zip(runs, edges[2:], above, printing_commands(above), strict=True):
        assigned = assignments(before, assigned)
        last = next((seen.line for seen in sightings if run.start < seen.line < end), end)
        yield run, PrintoutLines(run.layout, lines[run.start : last], before, assigned, command)


def _read_block(run: _Run, block: PrintoutLines) -> list[PrintedModel]:
    try:
        return run.layout.read(block)
    except InputError as error:
        if flaw := own_flaw(block):  # It may be why the figures make no sense.
            raise InputError(flaw) from error
        if not isinstance(error, Unrecognized) and not (isinstance(error, Incomplete) and run.is_fragment):
            raise
        problem = f"The output at {quoted(block.lines[0])} is cut short, or its layout is not recognized."
        raise InputError(f"{problem} {_WHAT_IS_READ}") from error


def _runs(lines: Sequence[str]) -> list[_Run]:
    """Where each printout starts, and in which layout."""
    runs: list[_Run] = []
    for index, match in enumerate(map(_ANY_LANDMARK.match, lines)):
        if not match or not match.lastgroup:
            continue
        layout, turn = _LANDMARKS[int(match.lastgroup.removeprefix("landmark"))]
        seen = runs[-1].turns if runs and runs[-1].layout is layout else []
        if seen and turn > 0 and (turn > seen[-1] if layout.ordered else turn not in seen):
            seen.append(turn)
        else:
            runs.append(_Run(index, layout, [turn]))
        if len(runs) > _MOST_PRINTED:
            raise InputError(_TOO_MANY)
    return [run for run in runs if not _is_aside(run, lines[run.start : run.start + 3])]


def _is_aside(run: _Run, lines: Sequence[str]) -> bool:
    """The user's own note, such as “Response: yield”, or R's table of coefficients printed on its own."""
    figures = re.search(r" -?[\d.]", lines[0]) or any(len(split_row(line)[1]) > 1 for line in lines)
    return run.is_fragment and (not figures or bool(re.match(r_summary.TABLE_HEADER, lines[0])))
