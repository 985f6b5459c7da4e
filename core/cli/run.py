"""Runs what the arguments ask for, and turns a failure into one line and an exit status.

Each command is one function, which loads only what it needs.
"""

import errno
import io
import os
import shlex
import signal
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import partial
from itertools import combinations
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from core.base.findings import Code, InputError, blockers
from core.base.progress import Cancelled, watched_by
from core.cli.parser import build_parser

if TYPE_CHECKING:
    from core.comparison.evaluation import Evaluation
    from core.report.blocks import Block, Report
    from core.worksheet.saved import Progress

OpenWindow = Callable[[list[Path]], int]
# A PDF needs Qt, so the program that starts the command line supplies this.
SavePdf = Callable[[Path, "Report"], None]
_QUIET_SECONDS = 1.0  # Quick work shows no progress.
_REDRAW_SECONDS = 0.2


class ExitStatus(IntEnum):
    """What a command tells the shell."""

    DONE = 0
    NO_RANKING = 1
    UNUSABLE = 2
    INTERRUPTED = 130


def run(arguments: list[str], open_window: OpenWindow, save_pdf: SavePdf) -> int:
    """Runs a command and returns its exit status. With no command, or just files, it opens the window."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        return _dispatch(arguments, open_window, save_pdf)
    except InputError as error:
        print("bic-worksheet:", *str(error).split(), file=sys.stderr)
    except MemoryError:
        print("bic-worksheet: That does not fit in this computer's memory.", file=sys.stderr)
    except KeyboardInterrupt:
        return ExitStatus.INTERRUPTED
    except OSError as error:
        # A reader such as `head` has closed the pipe. Windows calls that an invalid argument.
        if error.errno in (errno.EPIPE, errno.EINVAL):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return ExitStatus.DONE
        print(f"bic-worksheet: {error.strerror}.", file=sys.stderr)
    return ExitStatus.UNUSABLE


def _dispatch(arguments: list[str], open_window: OpenWindow, save_pdf: SavePdf) -> int:
    by_name: dict[str, Callable[..., ExitStatus]] = {
        "compare": compare,
        "search": search,
        "report": partial(report, save_pdf=save_pdf),
        "exercises": exercises,
        "mark": mark,
    }
    first = arguments[0] if arguments else ""
    # Files that are dropped on the program's icon arrive as its arguments.
    is_misspelled_command = len(arguments) > 1 and not all(map(os.path.exists, arguments))
    if first in by_name or first.startswith("-") or is_misspelled_command:
        options = build_parser().parse_args(arguments)
        return by_name[options.command](options)
    # A windowed program on Windows has no standard error, so there the window reports a missing file.
    if first and sys.stderr and not Path(first).exists():
        raise InputError(f"There is no file or command named {first}. See --help.")
    return open_window([Path(name) for name in arguments if name])


def compare(options: Namespace) -> ExitStatus:
    """Prints the verdict and the four steps, and saves the worksheet if asked to."""
    from core.cli.options import work_from_options
    from core.comparison.evaluation import evaluate
    from core.comparison.what_if import read_share
    from core.criteria.table import tabulate
    from core.files import worksheets
    from core.files.outputs import Output, check_replaceable, is_same_file

    gain = None if options.true_gain is None else read_share(options.true_gain)
    if options.save and not options.force:
        check_replaceable(options.save, Output.WORKSHEET, source=options.file)
    work, left_out = work_from_options(options)
    with _progress_line("Fitting"):
        evaluation, folds = evaluate(work.worksheet), work.worksheet.folds
    _check_not_withheld(evaluation, work.progress)
    leave_one_out = bool(options.cv) and folds.leaves_out_each_row
    with _progress_line("Cross-validating"):
        table = tabulate(evaluation, folds if options.cv and not leave_one_out else None, leave_one_out)
    if table and table.folds_problem:
        raise InputError(table.folds_problem)
    if options.save:
        # A worksheet from the window that is saved over itself stays the user's own.
        is_own = options.file and is_same_file(options.file, options.save)
        worksheets.save(options.save, work, not is_own or worksheets.is_from_a_command(options.file))
    if options.json:
        from core.report.as_json import comparison_json

        evaluation = replace(evaluation, findings=(*evaluation.findings, *left_out))
        print(comparison_json(evaluation, table, options.coefficients, gain))
    else:
        from core.report.as_text import as_text
        from core.report.comparison import comparison_report, criteria_section, repeats_section
        from core.report.fitted import parameters_section, read_off_section

        criteria = criteria_section(evaluation, table) if table and options.cv else []
        fitted: list[Block] = []
        for fit in (fit for fit in evaluation.fits if fit.from_data):
            fitted += parameters_section(evaluation, fit) if options.coefficients else ()
            fitted += read_off_section(evaluation, fit)
        repeats = repeats_section(evaluation.pair, gain) if evaluation.pair and gain is not None else []
        print(as_text(comparison_report(evaluation, [*repeats, *fitted, *criteria])))
        if [finding.code for finding in blockers(evaluation.findings)] == [Code.UNCONFIRMED]:
            print("\nIf what step 1 asks is true, run this again with --confirm.")
        if any(finding.code == Code.DIFFERENT_RESPONSE and finding.column for finding in evaluation.findings):
            print("\nTo put them on one scale, run this again with --common-scale.")
        if errors := evaluation.verdict.offered and evaluation.verdict.offered.errors:
            option = shlex.join(filter(None, [f"--{errors.kind}", errors.source]))
            print(f"\nTo allow for {errors.kind.assumption.allowance}, run this again with {option}.")
    return ExitStatus.DONE if evaluation.ranking else ExitStatus.NO_RANKING


def search(options: Namespace) -> ExitStatus:
    """Prints a subset search's result. After Ctrl+C, that is the best so far."""
    from core.cli.options import search_from_options
    from core.report.as_json import search_json
    from core.report.as_text import as_text
    from core.report.search import search_report
    from core.search.run import search_worksheet

    sheet = search_from_options(options)
    with _watched("Searching"):
        result = search_worksheet(sheet).result
    print(search_json(result, with_top=bool(options.top)) if options.json else as_text(search_report(result)))
    if result.cancelled:
        return ExitStatus.INTERRUPTED
    return ExitStatus.DONE if result.best else ExitStatus.NO_RANKING


def report(options: Namespace, save_pdf: SavePdf) -> ExitStatus:
    """Writes a saved worksheet's report to a file."""
    from core.comparison.evaluation import evaluate
    from core.files import reports, worksheets
    from core.files.outputs import Output, check_replaceable
    from core.report.comparison import full_report

    if not options.force:
        check_replaceable(options.output, Output.REPORT)
    work = worksheets.load(options.file)
    evaluation = evaluate(work.worksheet)
    _check_not_withheld(evaluation, work.progress)
    written = full_report(evaluation, work.progress.student, options.criteria)
    if reports.is_pdf(options.output):
        save_pdf(options.output, written)
    else:
        reports.save_report(options.output, written)
    print(f"Wrote {options.output}. {evaluation.verdict.headline}.")
    return ExitStatus.DONE if evaluation.ranking else ExitStatus.NO_RANKING


def _check_not_withheld(evaluation: "Evaluation", progress: "Progress") -> None:
    """Raises InputError for a problem whose working the window would not show either."""
    exercise = evaluation.sheet.exercise
    if exercise and exercise.withholds_working:
        from core.teaching.disclosure import disclose

        if not disclose(evaluation, progress).is_complete:
            raise InputError(
                "This assignment withholds the working until every question of the problem is answered. "
                "Open it in the window. An instructor finds the answers in the set's key.csv."
            )


def exercises(options: Namespace) -> ExitStatus:
    """Writes a set of assignments, with its key, to a folder."""
    from core.files.classroom import read_problem, write_exercises
    from core.teaching.classes.assignments import USUAL_PROBLEMS, SetPlan, random_seed
    from core.text.numbers import read_whole

    problems = max(USUAL_PROBLEMS, len(options.own))
    if options.problems is not None:
        problems = read_whole("--problems", options.problems, 1)
    students = read_whole("--count", options.count, 1)
    seed = random_seed() if options.seed is None else read_whole("--seed", options.seed)
    own = [read_problem(path) for path in options.own]
    plan = SetPlan(students, seed, problems, own, options.withhold_working, options.count_tries)
    print(write_exercises(options.output, plan))
    return ExitStatus.DONE


def mark(options: Namespace) -> ExitStatus:
    """Writes the answers and scores of a folder of hand-ins, and prints what needs a look."""
    from core.files.classroom import mark_folder, read_roster, save_grades, save_marks, save_upload
    from core.report.as_text import as_text
    from core.report.blocks import Heading, Report
    from core.teaching.classes.gradebook import Gradebook, Upload, column_headed
    from core.teaching.classes.marking import common_slips

    _check_marking_outputs(options)
    roster = read_roster(options.roster) if options.roster else None
    hand_ins = mark_folder(options.folder)
    book, upload = Gradebook(hand_ins, roster), None
    if options.upload:  # It may be refused, and then nothing is written.
        upload = Upload(book, column_headed(book.roster, options.column), options.out_of or "", "--out-of")
    said = [save_marks(options.output, hand_ins)] if options.output else []
    if options.grades:
        said.append(save_grades(options.grades, book))
    if upload:
        said.append(save_upload(options.upload, upload))
    tables = {}
    if options.grades or roster:
        said.append(book.summary)
        tables["Missing or flagged"] = book.class_grid(only_problems=True)
        tables["Unmatched hand-ins, which count for nobody"] = book.unmatched_grid()
    tables["The slips that the class made most"] = common_slips(book.without_duplicates)
    blocks: list[Block] = []
    for title, grid in tables.items():
        if grid.rows:
            blocks += [Heading(title), grid]
    print(as_text(Report(" ".join(said), tuple(blocks))))
    return ExitStatus.DONE


def _check_marking_outputs(options: Namespace) -> None:
    from core.files.classroom import check_table_name
    from core.files.outputs import Output, check_replaceable, is_same_file

    files = {
        "--output": (options.output, Output.MARKS),
        "--grades": (options.grades, Output.GRADES),
        "--upload": (options.upload, Output.UPLOAD),
    }
    named = {option: path for option, (path, _) in files.items() if path}
    if not named:
        raise InputError(
            "Name a file to write: --output for every answer, --grades for the scores, "
            "or --upload for Moodle or Canvas."
        )
    if options.upload and not (options.roster and options.column):
        raise InputError("--upload needs the exported gradebook as --roster, and the --column to fill.")
    if not options.upload and (options.column or options.out_of):
        raise InputError("--column and --out-of describe the file for upload, so give --upload too.")
    for one, other in combinations(named, 2):
        if is_same_file(named[one], named[other]):
            raise InputError(f"{one} and {other} both name {named[one].name}. Give each its own file.")
    for path, kind in files.values():
        if path:
            check_table_name(path, kind, options.roster)
            if not options.force:
                check_replaceable(path, kind)


@contextmanager
def _progress_line(
    label: str, advice: str = "Ctrl+C stops.", is_cancelled: Callable[[], bool] = lambda: False
) -> Iterator[None]:
    """Shows how far the work inside has come, if standard error is a terminal."""
    on_terminal = bool(sys.stderr) and sys.stderr.isatty()
    next_draw = time.monotonic() + _QUIET_SECONDS
    line = ""

    def show(done: float) -> None:
        nonlocal next_draw, line
        if is_cancelled():
            raise Cancelled
        if on_terminal and time.monotonic() >= next_draw:
            next_draw = time.monotonic() + _REDRAW_SECONDS
            line = f"{label}: {done:4.0%}. {advice}"
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        with watched_by(show):
            yield
    finally:
        if line:
            print(f"\r{' ' * (len(line) + 2)}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def _watched(label: str) -> Iterator[None]:
    """Shows progress, and raises Cancelled in the work after Ctrl+C. A second Ctrl+C ends the program."""
    is_cancelled = False

    def interrupt(number: int, frame: FrameType | None) -> None:
        nonlocal is_cancelled
        is_cancelled = True
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, interrupt)
    try:
        with _progress_line(label, "Ctrl+C stops, and gives the best so far.", lambda: is_cancelled):
            yield
    finally:
        signal.signal(signal.SIGINT, usual)
