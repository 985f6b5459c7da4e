"""The commands' options and their help."""

import os
from argparse import ArgumentParser
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NoReturn

from core.base.about import NAME, VERSION
from core.base.errors import InputError
from core.worksheet.error_model import ErrorKind
from core.worksheet.family import Family
from core.worksheet.reported import BicForm, ModelKind


class CandidateSource(StrEnum):
    """Each value is the name of an option, without its dashes."""

    MODEL = "model"
    FORMULA = "formula"
    CURVE = "curve"
    PRINTOUT = "printout"


# For each, the name of its value and its help.
_CANDIDATE_OPTIONS = {
    CandidateSource.MODEL: (
        "TEXT",
        'like "name=Line n=20 p=2 rss=100" or "name=A bic=170.4", or a named formula= or curve=; repeat it',
    ),
    CandidateSource.FORMULA: ("FORMULA", 'a candidate fitted to --data, like "y ~ x"; repeat it'),
    CandidateSource.CURVE: ("EQUATION", 'a nonlinear one, like "y ~ A * exp(-k * x), k > 0"; repeat it'),
    CandidateSource.PRINTOUT: (
        "FILE",
        "candidates from another program's output, or a table of BICs; repeat it",
    ),
}


_ERROR_OPTIONS = (
    (ErrorKind.RELATED, "COLUMN", "rows with the same value share an error; arm:mouse crosses two columns"),
    (
        ErrorKind.RUNS,
        "COLUMN",
        "errors carry over from row to row, within each of a column's groups if given",
    ),
    (ErrorKind.SPREAD, "EXPRESSION", "the spread changes along this, such as x or log(x)"),
    (ErrorKind.ERROR_BARS, "COLUMN", "each row's known standard deviation"),
)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _text(argument: str) -> str:
    """An argument as UTF-8, whatever the locale took its bytes for."""
    return os.fsencode(argument).decode(errors="replace")


def _with_source(source: CandidateSource, argument: str) -> tuple[CandidateSource, str]:
    """A file's name is left as the system gave it."""
    return source, argument if source is CandidateSource.PRINTOUT else _text(argument)


def _with_kind(kind: ErrorKind, argument: str) -> tuple[ErrorKind, str]:
    return kind, _text(argument)


def build_parser() -> ArgumentParser:
    about = "Compares regression models by BIC. With no command, or just a file's name, it opens the window."
    parser = _Parser("bic-worksheet", description=about)
    parser.add_argument("--version", action="version", version=f"{NAME} {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True)

    compare = commands.add_parser("compare", help="print the four steps and the ranking")
    compare.add_argument("file", nargs="?", type=Path, metavar="SHEET", help="a saved worksheet")
    for source, (value, meaning) in _CANDIDATE_OPTIONS.items():
        # One list for all of them keeps the candidates in the order given.
        compare.add_argument(
            f"--{source}",
            dest="candidates",
            action="append",
            default=[],
            type=partial(_with_source, source),
            metavar=value,
            help=meaning,
        )
    compare.add_argument(
        "--family",
        choices=[family.value for family in Family],
        help="for each formula without its own; by default the response chooses",
    )
    compare.add_argument(
        "--common-scale", action="store_true", help="put responses such as log(y) on the scale of y"
    )
    for option, value, meaning in _ERROR_OPTIONS:
        is_optional = option is ErrorKind.RUNS
        compare.add_argument(
            f"--{option}",
            dest="errors",
            action="append",
            default=[],
            nargs="?" if is_optional else None,
            const=(option, "") if is_optional else None,
            type=partial(_with_kind, option),
            metavar=value,
            help=meaning,
        )
    compare.add_argument(
        "--kind", choices=[kind.value for kind in ModelKind], help="of models fitted elsewhere"
    )
    compare.add_argument(
        "--bic-form", choices=[form.value for form in BicForm], help="how their BICs are printed"
    )
    compare.add_argument("--other-n", metavar="N", help="for mixed and survival models: also try this n")
    compare.add_argument("--n", help="the number of observations, where a printout has none")
    compare.add_argument(
        "--confirm", action="store_true", help="confirm what a printout or a column of weights leaves open"
    )
    compare.add_argument(
        "--coefficients", action="store_true", help="add each fit's parameters, with their intervals"
    )
    for flag, value, meaning in (
        ("--at", "X", "read y off each fit at this x"),
        ("--solve", "Y", "find x at this y"),
    ):
        compare.add_argument(
            flag, action="append", default=[], type=_text, metavar=value, help=f"{meaning}; repeat it"
        )
    compare.add_argument(
        "--true-gain", metavar="G", help="add how often repeats of the study would pick C; G is like 0.1"
    )
    compare.add_argument("--save", type=Path, metavar="SHEET", help="also save the worksheet")
    _add_data_options(compare, required=False)

    search = commands.add_parser("search", help="find the best subsets of a formula's terms")
    search.add_argument("--formula", required=True, type=_text, help="its terms are the candidates")
    search.add_argument("--method", choices=("exhaustive", "forward", "backward"), default="exhaustive")
    search.add_argument("--best-only", action="store_true", help="only the lowest BIC, which is much quicker")
    search.add_argument(
        "--keep", action="append", default=[], type=_text, metavar="TERM", help="in every subset"
    )
    search.add_argument("--max-size", metavar="N", help="by default, n/2 coefficients")
    search.add_argument("--split-factors", action="store_true", help="search a factor's columns one by one")
    search.add_argument("--top", metavar="N", help="list the N subsets with the lowest BIC, of any size")
    search.add_argument(
        "--family", choices=[family.value for family in Family], help="by default the response chooses"
    )
    _add_data_options(search, required=True)

    report = commands.add_parser("report", help="write a worksheet's report")
    report.add_argument("file", type=Path, metavar="SHEET")
    report.add_argument(
        "--output", required=True, type=Path, metavar="FILE", help=".pdf, .html, .tex, .xlsx or .csv"
    )
    report.add_argument("--criteria", action="store_true", help="add the other criteria and the assumptions")

    exercises = commands.add_parser("exercises", help="make an assignment for each student, with the key")
    add = exercises.add_argument
    add("--count", default="30", metavar="N", help="the number of students; 30 by default")
    add("--problems", metavar="N", help="for each student, with your own; 6 by default")
    add(
        "--from",
        dest="own",
        nargs="+",
        action="extend",
        default=[],
        type=Path,
        metavar="SHEET",
        help="problems of your own",
    )
    add("--withhold-working", action="store_true", help="students can skip a question, but not have it shown")
    add("--count-tries", action="store_true", help="a right answer after the first try earns a half")
    add("--seed", metavar="N", help="random by default; for a late student, give the one in key.csv")
    add("--output", required=True, type=Path, metavar="FOLDER")

    mark = commands.add_parser("mark", help="mark a folder of hand-ins")
    add = mark.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add(
        "--output", type=Path, metavar="FILE", help="every answer, with a row for each problem: .xlsx or .csv"
    )
    add("--grades", type=Path, metavar="FILE", help="the scores to read, not to import: .xlsx or .csv")
    add("--roster", type=Path, metavar="FILE", help="the class list, as Moodle or Canvas exports it")
    add(
        "--upload",
        type=Path,
        metavar="FILE",
        help="the points, as a .csv file for Moodle or Canvas to import",
    )
    add("--column", type=_text, metavar="HEADING", help="the roster's column that --upload fills")
    add("--out-of", metavar="N", help="that column's points, unless the roster shows them")

    for command in commands.choices.values():
        command.add_argument(
            "--force", action="store_true", help="replace a file that is not an earlier output of this kind"
        )
    return parser


def _add_data_options(command: ArgumentParser, required: bool) -> None:
    add = command.add_argument
    add("--data", type=Path, required=required, metavar="FILE", help="a text table or a workbook")
    add("--sheet", type=_text, default="", metavar="NAME", help="a workbook's sheet")
    add(
        "--decimal",
        choices=(".", ","),
        default="",
        metavar="MARK",
        help="the decimal mark, where it is ambiguous",
    )
    add("--separator", default="", metavar="CHARACTER", help="the data file's separator")
    add("--header-row", metavar="N", help="the line with the columns' names; 0 for none")
    add("--turn", action="store_true", help="the data file has a variable in each row")
    add("--encoding", default="", metavar="NAME", help="the data file's encoding, such as cp1251")
    add("--weights", type=_text, metavar="COLUMN", help="precision weights; also 1/COLUMN or 1/COLUMN^2")
    add("--cv", metavar="loo|K", help="cross-validate: leave one out, or K folds")
    add("--folds", choices=("random", "interleaved", "blocks"), help="random by default")
    add("--seed", metavar="N", help="for random folds")
    add("--group", type=_text, metavar="COLUMN", help="keep each group's rows in one fold")
    add("--json", action="store_true", help="print JSON in place of text")
