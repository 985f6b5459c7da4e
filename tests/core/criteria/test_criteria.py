import pytest
from msgspec.structs import replace

from core.comparison.evaluation import evaluate
from core.criteria import conventions
from core.criteria.table import tabulate
from core.criteria.words import agreement
from core.files import examples
from core.worksheet.candidates import Measure
from core.worksheet.inputs import Folds, Scheme
from tests.sheets import line_and_curve, typed


def values(table, key):
    criterion = next(c for c in table.criteria if c.key == key)
    return [score.value for score in criterion.scores.values()]


def test_typed_figures_by_hand():
    # s² = 90 / 17, and −2ℓ = 20 (ln 2π + 1 + ln 5) = 88.9463 for Line.
    table = tabulate(evaluate(line_and_curve()))
    first = {
        key: values(table, key)[0] for key in ("aic", "aicc", "cp", "cp_scaled", "bic_scaled", "bic_weight")
    }
    assert first == pytest.approx(
        {
            "aic": 94.9463,
            "aicc": 96.4463,
            "cp": 2.88889,
            "cp_scaled": 5.52941,
            "bic_scaled": 5.79299,
            "bic_weight": 0.60927,
        },
        abs=1e-4,
    )
    assert values(table, "adj_r2") == [None, None]
    assert "BIC's penalty is ln n ≈ 2.996" in agreement(table)


def test_the_scaled_bic_can_name_another_winner():
    table = tabulate(evaluate(typed(("S", 20, 2, 100), ("C", 20, 3, 85.5))))
    differences = [b - a for a, b in (values(table, "bic"), values(table, "bic_scaled"))]
    assert differences == pytest.approx([-0.137, 0.028], abs=5e-4)
    assert "a different criterion" in table.criteria[-1].scores[table.fits[0].id].note
    assert "scaled" not in agreement(table)


def test_every_empty_cell_says_why_and_step_1_blocks_them_all():
    table = tabulate(evaluate(typed(("A", 5, 3, -9), ("B", 5, 4, -7), measure=Measure.LOGLIK)), Folds(), True)
    empty = [score for c in table.criteria for score in c.scores.values() if score.value is None]
    assert len(empty) == 13  # One AICc, and six criteria for both.
    assert all(score.note for score in empty)
    assert tabulate(evaluate(line_and_curve(confirmed=()))) is None


def test_credit_against_r():
    # R 4.2.2 for Balance ~ Income + Limit + Cards + Student, with folds (row - 1) %% 10.
    sheet = examples.example(examples.TITLES[-1])
    table = tabulate(evaluate(sheet), Folds(10, Scheme.INTERLEAVED), True)
    found = [values(table, key)[1] for key in ("bic", "aic", "adj_r2", "loocv_mse", "cv_mse")]
    assert found == pytest.approx([4846.650124, 4822.701337, 0.9531099269, 10046.75831, 10045.6438])


# mtcars, mpg ~ wt + hp: each program's own BIC where it was run, and otherwise its published formula.
PRINTED = {
    "R: BIC()": 162.51528243684,
    "R: step() or extractAIC() of lm, k = log(n)": 68.2374804089415,
    "R: extractAIC() of glm, k = log(n)": 161.04954653404,
    "R leaps: bic": -45.7059695819524,
    "statsmodels: bic, bic_llf": 159.0495465340405,
    "statsmodels GLM: bic_deviance": 94.54141356027405,
    "lmfit: bic": 68.23748040894142,
    "Stata: estat ic": 159.04954653404047,
    "gretl: Schwarz criterion": 159.0495465340405,
    "SPSS: Schwarz Bayesian Criterion": 68.23748040894142,
    "SAS PROC REG: SBC": 68.23748040894142,
    "SAS PROC REG: BIC (Sawa's)": 66.70767906317626,
    "EViews: Schwarz criterion": 4.970298329188765,
    "EViews, a 1998 printout": 2.1324212627794195,
    "The textbook's scaled BIC": 7.616601685586552,
}


@pytest.fixture
def mtcars():
    table = tabulate(evaluate(typed(("Two", 32, 3, 195.047754741466), ("Full", 32, 11, 147.494430016651))))
    return replace(table, tss=1126.0471875)


def test_each_convention_gives_what_its_program_prints(mtcars):
    found = {
        c.program: float(conventions.printed_value(c, mtcars.fits[0], mtcars))
        for c in conventions.CONVENTIONS
    }
    assert found == pytest.approx(PRINTED, rel=1e-10)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("159.0", "statsmodels: bic, bic_llf; Stata: estat ic; gretl"),
        ("4,970", "EViews"),
        ("156.65", "AIC()"),
        ("150.1", "No convention"),
        ("x", "not a number"),
    ],
)
def test_a_number_names_its_conventions(mtcars, text, words):
    assert words in conventions.identify(text, mtcars.fits[0], mtcars)
