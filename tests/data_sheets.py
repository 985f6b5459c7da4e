"""Worksheets of formulas for tests, in a line each."""

from core.cli.options import work_from_options
from core.cli.parser import build_parser
from core.files.data import read_data
from core.model_editing.adding import RivalSets, with_missing_ones
from core.model_editing.naming import with_names_in_words
from core.model_editing.roles import current_roles
from core.tables.corrections import corrected
from core.tables.table import Layout
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.inputs import Worksheet
from tests.commands import DATA

TWELVE = DATA / "twelve.csv"


def fitted(source, **formulas):
    """`source` is a file, or a table as text. Each keyword names a candidate."""
    candidates = tuple(FormulaCandidate(id, *named) for id, named in enumerate(formulas.items(), 1))
    return Worksheet(candidates=candidates, data=read_data(source, Layout()))


def rival_sets(sheet, place=0, roles=None):
    """The sets of variations for the candidate at this place, by their words."""
    table = corrected(sheet.data.table, sheet.data.corrections)
    sets = RivalSets(sheet, table, roles or current_roles(sheet, table), sheet.candidates[place])
    return {each.words: each for each in sets.usual()}


def with_rivals(sheet, start, place=0, roles=None):
    """Adds the set whose words start so, and names the candidates as the window does."""
    chosen = next(each for words, each in rival_sets(sheet, place, roles).items() if words.startswith(start))
    return with_names_in_words(sheet, with_missing_ones(sheet, chosen.candidates))


def as_table(**columns):
    rows = zip(*columns.values(), strict=True)
    return "\n".join(["\t".join(columns), *("\t".join(map(str, row)) for row in rows)])


def from_options(*arguments):
    """The worksheet that `compare` makes of these arguments."""
    options = build_parser().parse_args(["compare", *map(str, arguments)])
    return work_from_options(options)[0].worksheet


CALIBRATION = (
    "Run of 3 March\n\nconc;signal\n0,5;1,02\n1;2,11\n2;3,9\n3;\n4;7,4\n6;10,3\n8;12,9\n10;15,1\n12;17,2\n"
)
# Simulated in R with seed 3: a Hill curve with Vmax 100, K 4 and h 1.8, and noise of SD 2.5.
REPLICATES = """Substrate (mM),Rate 1,Rate 2,Rate 3
0.5,-0.1,-0.7,-0.1
1,6.9,10.8,6
2,23,20.4,25.4
4,47.1,47.2,50.5
8,78.2,75.9,76.2
12,87.9,88.5,85.5
20,95,95.1,94.3
30,100.2,96.6,93.2
"""
# Made up: y rises with x, arch rises and falls, and left decays.
BENCH = as_table(
    x=[1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 32, 32],
    g=["a", "b"] * 6,
    y=[3.1, 4.0, 5.2, 7.1, 9.3, 11.6, 16.1, 22.9, 34.0, 41.2, 61.5, 85.3],
    arch=[2, 3.1, 4.4, 4.9, 8.3, 8.8, 13.5, 14.4, 17.1, 16.2, 3.2, 2.1],
    w=range(1, 13),
    dead=[1, 2, 3, 5, 8, 7, 12, 14, 17, 18, 20, 19],
    n=[20] * 12,
    left=[90, 93, 84, 80, 66, 69, 44, 46, 21, 19, 4.4, 3.6],
)
