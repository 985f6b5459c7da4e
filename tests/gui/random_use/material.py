"""What the random user types, pastes and opens. Every table here is simulated."""

from random import Random

from core.files import examples
from core.printouts.reader import read_printout
from core.worksheet.candidates import CurveCandidate
from core.worksheet.error_model import ErrorKind, ErrorModel
from core.worksheet.inputs import Worksheet
from core.worksheet.saved import Progress, SavedWork
from tests.classes import assignments, authored
from tests.commands import DATA
from tests.data_sheets import CALIBRATION, REPLICATES, fitted
from tests.sheets import CONFIRMED

TEXTS = ("", "0", "1", "2", "3", "4", "20", "20", "50", "90", "0.5", "1,234", "1e", "-3", "1e300")
WORDS = ("x", "Line", "<b>y", "a & b_1 %", "20*ln(0.9)")
PRINTOUTS = sorted([*(DATA / "printouts").rglob("*.txt"), *(DATA / "reported").glob("*.txt")])
_MODELS = (
    "{y} ~ {x}",
    "{y} ~ 1",
    "{y} ~ .",
    "{y} ~ {x} * {g}",
    "{y} ~ poly({x}, 2) + {g}",
    "log({y}) ~ {x}",
    "sqrt({y}) ~ log({x})",
    "{y} ~ a * {x} / (b + {x})",
    "{y} ~ a[{g}] * {x} / (b + {x}), b > 0",
    "{y} ~ a * exp(-r * {x}) + c",
    "{y} ~ a * {x}^p, p = 2",
    "log({y}) ~ log(a * {x}^p)",
    "{y} ~ a * b * {x}",
)


def _field_study():
    """A response of each family, with groups, weights, an exposure and a gap."""
    random, lines = Random(1), ["dose,plot,mass,seeds,alive,days,sd"]
    for row in range(24):
        dose, plot = 1 + row // 2, "AB"[row % 2]
        mass = "" if row == 5 else f"{30 * dose / (4 + dose) * random.lognormvariate(0, 0.1):.2f}"
        seeds, alive = int(random.expovariate(1 / dose)), int(random.random() < dose / 13)
        lines.append(f"{dose},{plot},{mass},{seeds},{alive},{random.randint(2, 9)},{0.5 + dose / 10}")
    return "\n".join(lines) + "\n"


FIELD_STUDY = _field_study()
FOUR_ROWS = "x,y\n0,1\n1,3\n2,5\n3,7\n"
# A separated yes/no, counts that are all 0 in one group, a constant, an x far from 0, and a group of one.
AWKWARD = """year,site,found,nests,same,tiny,gain
2001,A,no,0,5,1e-9,-2.1
2002,A,no,0,5,3e-9,0
2003,A,no,0,5,2e-9,1.4
2004,A,no,0,5,6e-9,0.2
2005,B,yes,3,5,9e-9,3.3
2006,B,yes,1,5,2e-8,2.9
2007,B,yes,40,5,7e-8,5.6
2008,B,yes,2,5,1e-7,5.1
2009,C,yes,7,5,4e-7,8.8
"""
_ERRORS = (
    ErrorModel(ErrorKind.RELATED, ("days",)),
    ErrorModel(ErrorKind.RUNS, ("plot",)),
    ErrorModel(ErrorKind.SPREAD, along="log(dose)"),
    ErrorModel(ErrorKind.ERROR_BARS, ("sd",)),
)
TABLES = (FIELD_STUDY, REPLICATES, CALIBRATION, FOUR_ROWS, AWKWARD)


def formula(random, evaluation):
    """A formula or an equation in the table's columns, which is sometimes only half typed."""
    names = [column.name for column in evaluation.table.columns] if evaluation.table else ["x", "y"]
    y, x, g = (f"`{name}`" if " " in name else name for name in random.choices(names, k=3))
    if (rivals := evaluation.sheet.data_candidates) and random.random() < 0.7:
        y = rivals[0].formula.partition("~")[0].strip()  # So that there is often still a ranking.
    text = random.choice(_MODELS).format(y=y, x=x, g=g)
    return text[: random.randrange(len(text))] if random.random() < 0.25 else text


def _curves():
    equations = ("mass ~ a * dose / (b + dose)", "mass ~ a[plot] * (1 - exp(-r * dose))", "mass ~ a * dose^p")
    candidates = tuple(CurveCandidate(id, f"Curve {id}", text) for id, text in enumerate(equations, 1))
    return Worksheet(candidates=candidates, data=fitted(FIELD_STUDY).data)


def _awkward(random):
    y = random.choice(("found", "nests", "tiny", "gain"))
    return SavedWork(fitted(AWKWARD, Year=f"{y} ~ year", Site=f"{y} ~ site"))


def _reported(random):
    """A table of criteria that is ranked, with or without its k and n."""
    name = random.choice(("bic_table", "sem_anova", "lme_anova", "paper_rows", "r_gam", "r_mclust_best"))
    paste = read_printout((DATA / "reported" / f"{name}.txt").read_text("utf-8"))
    sheet = Worksheet().with_added(model.candidate() for model in paste.models)
    return SavedWork(sheet.edited(confirmed=CONFIRMED))


def _exercise(sheet):
    return SavedWork(authored(sheet).sheet, Progress(checking=True))


# Each makes some work to start from.
STARTS = (
    lambda random: SavedWork(examples.example(random.choice(examples.TITLES))),
    lambda random: SavedWork(_curves()),
    lambda random: SavedWork(_curves(), Progress(checking=True)),
    lambda random: SavedWork(fitted(random.choice(TABLES))),
    lambda random: SavedWork(fitted(FIELD_STUDY, Dose="seeds ~ dose", Both="seeds ~ dose + plot")),
    lambda random: SavedWork(fitted(FIELD_STUDY, Dose="alive ~ dose", Both="alive ~ dose * plot")),
    lambda random: SavedWork(fitted(FIELD_STUDY, Plain="mass ~ dose", Logged="log(mass) ~ log(dose)")),
    lambda random: SavedWork(_curves().edited(errors=random.choice(_ERRORS))),
    lambda random: SavedWork(
        fitted(FIELD_STUDY, Dose="mass ~ dose", Root="mass ~ sqrt(dose)").edited(
            errors=random.choice(_ERRORS)
        )
    ),
    _awkward,
    _reported,
    lambda random: SavedWork(fitted(REPLICATES)),
    lambda random: _exercise(_curves()),
    lambda random: assignments(1, problems=3, seed=random.randrange(1000))[0],
)
