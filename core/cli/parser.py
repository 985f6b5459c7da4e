"""The commands' options and their help."""

import os
from argparse import ArgumentParser
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from core.base.about import NAME, VERSION
from core.base.findings import InputError
from core.worksheet.error_model import ErrorKind
from core.worksheet.family import Family
from core.worksheet.reported import BicForm, ModelKind


class CandidateSource(StrEnum):
    """Each value is the name of an option, without its dashes."""

    MODEL = "model"
    FORMULA = "formula"
    CURVE = "curve"
    PRINTOUT = "printout"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def _text(argument: str) -> str:
    """An argument as UTF-8, whatever the locale took its bytes for."""
    return os.fsencode(argument).decode(errors="replace")


def _tagged(tag: StrEnum, argument: str) -> tuple[StrEnum, str]:
    """An argument with its option. A file's name is left as the system gave it."""
    return tag, argument if tag is CandidateSource.PRINTOUT else _text(argument)


def _add_to_list(
    command: ArgumentParser, dest: str, tag: StrEnum, metavar: str, meaning: str, **more: Any
) -> None:
    """Adds an option that shares one list with others, which keeps them in the order given."""
    add = partial(command.add_argument, dest=dest, action="append", default=[])
    add(f"--{tag}", type=partial(_tagged, tag), metavar=metavar, help=meaning, **more)


def build_parser() -> ArgumentParser:
    about = "Compares regression models by BIC. With no command, or just a file's name, it opens the window."
    parser = _Parser("bic-worksheet", description=about)
    parser.add_argument("--version", action="version", version=f"{NAME} {VERSION}")
    commands = parser.add_subparsers(dest="command", required=True)
    families = [family.value for family in Family]

    compare = commands.add_parser("compare", help="print the four steps and the ranking")
    add = compare.add_argument
    add("file", nargs="?", type=Path, metavar="SHEET", help="a saved worksheet")
    _add_candidate_options(compare)
    add(
        "--family", choices=families, help="for each formula without its own; by default the response chooses"
    )
    add("--common-scale", action="store_true", help="put responses such as log(y) on the scale of y")
    _add_error_options(compare)
    add("--kind", choices=[kind.value for kind in ModelKind], help="of models fitted elsewhere")
    add("--bic-form", choices=[form.value for form in BicForm], help="how their BICs are printed")
    add("--other-n", metavar="N", help="for mixed and survival models: also try this n")
    add("--n", help="the number of observations, where a printout has none")
    add("--confirm", action="store_true", help="confirm what a printout or a column of weights leaves open")
    add("--coefficients", action="store_true", help="add each fit's parameters, with their intervals")
    repeatable = partial(add, action="append", default=[], type=_text)
    repeatable("--at", metavar="X", help="read y off each fit at this x; repeat it")
    repeatable("--solve", metavar="Y", help="find x at this y; repeat it")
    add("--true-gain", metavar="G", help="add how often repeats of the study would pick C; G is like 0.1")
    add("--save", type=Path, metavar="SHEET", help="also save the worksheet")
    _add_data_options(compare, required=False)

    search = commands.add_parser("search", help="find the best subsets of a formula's terms")
    add = search.add_argument
    add("--formula", required=True, type=_text, help="its terms are the candidates")
    add("--method", choices=("exhaustive", "forward", "backward"), default="exhaustive")
    add("--best-only", action="store_true", help="only the lowest BIC, which is much quicker")
    add("--keep", action="append", default=[], type=_text, metavar="TERM", help="in every subset")
    add("--max-size", metavar="N", help="by default, n/2 coefficients")
    add("--split-factors", action="store_true", help="search a factor's columns one by one")
    add("--top", metavar="N", help="list the N subsets with the lowest BIC, of any size")
    add("--family", choices=families, help="by default the response chooses")
    _add_data_options(search, required=True)

    add = commands.add_parser("report", help="write a worksheet's report").add_argument
    add("file", type=Path, metavar="SHEET")
    add("--output", required=True, type=Path, metavar="FILE", help=".pdf, .html, .tex, .xlsx or .csv")
    add("--criteria", action="store_true", help="add the other criteria and the assumptions")

    exercises = commands.add_parser("exercises", help="make an assignment for each student, with the key")
    add = exercises.add_argument
    add("--count", default="30", metavar="N", help="the number of students; 30 by default")
    add("--problems", metavar="N", help="for each student, with your own; 6 by default")
    add_files = partial(add, nargs="+", action="extend", default=[], type=Path)
    add_files("--from", dest="own", metavar="SHEET", help="problems of your own")
    add("--withhold-working", action="store_true", help="students can skip a question, but not have it shown")
    add("--count-tries", action="store_true", help="a right answer after the first try earns a half")
    add("--seed", metavar="N", help="random by default; for a late student, give the one in key.csv")
    add("--output", required=True, type=Path, metavar="FOLDER")

    add = commands.add_parser("mark", help="mark a folder of hand-ins").add_argument
    add("folder", type=Path, metavar="FOLDER")
    add_file = partial(add, type=Path, metavar="FILE")
    add_file("--output", help="every answer, with a row for each problem: .xlsx or .csv")
    add_file("--grades", help="the scores to read, not to import: .xlsx or .csv")
    add_file("--roster", help="the class list, as Moodle or Canvas exports it")
    add_file("--upload", help="the points, as a .csv file for Moodle or Canvas to import")
    add("--column", type=_text, metavar="HEADING", help="the roster's column that --upload fills")
    add("--out-of", metavar="N", help="that column's points, unless the roster shows them")

    for command in commands.choices.values():
        add = command.add_argument
        add("--force", action="store_true", help="replace a file that is not an earlier output of this kind")
    return parser


def _add_candidate_options(command: ArgumentParser) -> None:
    add = partial(_add_to_list, command, "candidates")
    typed = '"name=Line n=20 p=2 rss=100" or "name=A bic=170.4"'
    add(CandidateSource.MODEL, "TEXT", f"like {typed}, or a named formula= or curve=; repeat it")
    add(CandidateSource.FORMULA, "FORMULA", 'a candidate fitted to --data, like "y ~ x"; repeat it')
    add(CandidateSource.CURVE, "EQUATION", 'a nonlinear one, like "y ~ A * exp(-k * x), k > 0"; repeat it')
    printed = "another program's output, or a table of BICs"
    add(CandidateSource.PRINTOUT, "FILE", f"candidates from {printed}; repeat it")


def _add_error_options(command: ArgumentParser) -> None:
    add = partial(_add_to_list, command, "errors")
    add(ErrorKind.RELATED, "COLUMN", "rows with the same value share an error; arm:mouse crosses two columns")
    runs = "errors carry over from row to row, within each of a column's groups if given"
    add(ErrorKind.RUNS, "COLUMN", runs, nargs="?", const=(ErrorKind.RUNS, ""))
    add(ErrorKind.SPREAD, "EXPRESSION", "the spread changes along this, such as x or log(x)")
    add(ErrorKind.ERROR_BARS, "COLUMN", "each row's known standard deviation")


def _add_data_options(command: ArgumentParser, required: bool) -> None:
    add = command.add_argument
    add("--data", type=Path, required=required, metavar="FILE", help="a text table or a workbook")
    add("--sheet", type=_text, default="", metavar="NAME", help="a workbook's sheet")
    about_mark = "the decimal mark, where it is ambiguous"
    add("--decimal", choices=(".", ","), default="", metavar="MARK", help=about_mark)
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
