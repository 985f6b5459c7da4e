"""Splits a paste into printouts, and hands each to the reader for its program."""

import re
from collections.abc import Sequence
from pathlib import Path

from core import limits
from core.files.printouts import excel, gretl, minitab, r_summary, r_tables, spss, stata, statsmodels
from core.files.printouts.block import Block, Layout
from core.files.printouts.lines import plain_lines, split_row
from core.files.printouts.model import PrintedModel
from core.files.printouts.r_calls import assignments
from core.files.printouts.refusals import refuse_other_fits
from core.files.printouts.repeats import without_repeats
from core.files.text import decode
from core.phrases import quoted
from core.work import InputError

_LAYOUTS = (
    r_summary.LAYOUT,
    r_tables.ANOVA,
    r_tables.LOGLIK,
    statsmodels.LAYOUT,
    gretl.LAYOUT,
    spss.LAYOUT,
    excel.LAYOUT,
    stata.LAYOUT,
    minitab.LAYOUT,
)
_LANDMARKS = [(layout, turn) for layout in _LAYOUTS for turn in range(len(layout.landmarks))]
_ANY_LANDMARK = re.compile(
    "|".join(f"(?P<landmark{i}>{layout.landmarks[turn]})" for i, (layout, turn) in enumerate(_LANDMARKS))
)
_MOST_PRINTED = 4 * limits.CANDIDATES  # A fit may be printed in several ways.

_TOO_LARGE = (
    f"The printout is over the limit of {limits.PRINTOUT_BYTES // 10**6} MB. Keep only the models' output."
)
_TOO_MANY = f"The printout holds more than {limits.CANDIDATES} models, which is the limit for a worksheet."
_NOTHING = (
    "No regression printout was recognized. Paste the whole output, in English, of R, statsmodels, gretl, "
    "PSPP, SPSS, Excel's Analysis ToolPak, Stata or Minitab, or type n, p and the RSS."
)


def read_printout(text: str) -> tuple[PrintedModel, ...]:
    """Every model in the text, or an InputError if any of them cannot be read as what it is."""
    if len(text) > limits.PRINTOUT_BYTES or len(text.encode(errors="replace")) > limits.PRINTOUT_BYTES:
        raise InputError(_TOO_LARGE)
    lines = plain_lines(text)
    refuse_other_fits(lines)
    models = _read_models(lines)
    if not models:
        raise InputError(_NOTHING)
    if len(models) > limits.CANDIDATES:
        raise InputError(_TOO_MANY)
    return tuple(models)


def read_printout_file(path: Path) -> tuple[PrintedModel, ...]:
    try:
        with path.open("rb") as file:
            raw = file.read(limits.PRINTOUT_BYTES + 1)
    except OSError as error:
        raise InputError(f"Could not read {quoted(path.name or str(path))}: {error.strerror}.") from error
    if len(raw) > limits.PRINTOUT_BYTES:
        raise InputError(_TOO_LARGE)
    return read_printout(decode(raw))


def _read_models(lines: Sequence[str]) -> list[PrintedModel]:
    starts = _starts(lines)
    edges = [0, *starts, len(lines)]
    printouts, unsummarized = [], []
    assigned: dict[str, str] = {}
    for layout, previous, start, end in zip(starts.values(), edges, edges[1:], edges[2:], strict=False):
        before = lines[previous:start]
        assigned.update(assignments(before))
        try:
            printouts.append(layout.read(Block(layout.program, lines[start:end], before, assigned)))
        except r_summary.CoefficientsOnly as error:
            unsummarized.append(error)
    if sum(map(len, printouts)) > _MOST_PRINTED:
        raise InputError(_TOO_MANY)
    models = without_repeats(printouts)
    for fit in unsummarized:
        if not any(model.formula == fit.formula for model in models):
            raise fit
    return models


def _starts(lines: Sequence[str]) -> dict[int, Layout]:
    """The line on which each printout starts."""
    runs: list[tuple[int, Layout, list[int]]] = []
    for index, match in enumerate(map(_ANY_LANDMARK.match, lines)):
        if not match or not match.lastgroup:
            continue
        layout, turn = _LANDMARKS[int(match.lastgroup.removeprefix("landmark"))]
        seen = runs[-1][2] if runs and runs[-1][1] is layout else []
        if seen and turn > 0 and (turn > seen[-1] if layout.ordered else turn not in seen):
            seen.append(turn)
        else:
            runs.append((index, layout, [turn]))
        if len(runs) > _MOST_PRINTED:
            raise InputError(_TOO_MANY)
    return {index: layout for index, layout, turns in runs if not _is_remark(turns, lines[index : index + 3])}


def _is_remark(turns: list[int], lines: Sequence[str]) -> bool:
    """A lone line such as “Response: yield” with no figures near it is the user's own note."""
    figures = re.search(r" -?[\d.]", lines[0]) or any(len(split_row(line)[1]) > 1 for line in lines)
    return len(turns) == 1 and turns[0] > 0 and not figures
