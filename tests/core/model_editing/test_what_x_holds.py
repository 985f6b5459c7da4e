"""Catalogue curves follow their x: its scale, and its range. The figures are from R's nls."""

import math

import numpy as np
import pytest

from core.base.findings import Code, Severity
from core.comparison.evaluation import evaluate
from core.files import worksheets
from core.files.data import read_data
from core.fitting.curves.catalogue_entry import DoseScale, likely_scale
from core.model_editing.adding import offered_shapes, with_missing_ones
from core.model_editing.other_table import with_curves_suited
from core.model_editing.role_edits import with_dose_scale, with_roles
from core.model_editing.roles import Roles
from core.model_editing.words import curve_words
from core.tables.table import Layout
from core.worksheet.saved import SavedWork
from tests.commands import json_of
from tests.core.fitting.curves.sheets import with_curves, xy_table
from tests.data_sheets import with_rivals

LOGS = np.arange(-9, -4.9, 0.5)
EFFECTS = [97.4, 99.9, 88.9, 77.3, 55.9, 26.6, 12.7, 6.6, 5.4]  # Simulated.
SLOPE, EC50 = 1.014184, 1.09828e-7
COLUMNS = {
    "y": EFFECTS,
    "dose": 10**LOGS,
    "M": LOGS,
    "log dose (nM)": LOGS + 9,
    "ln_conc": LOGS * math.log(10),
    "log2C": LOGS * math.log2(10),
    "-log[M]": -LOGS,
}
DOSES = "\n".join(",".join(map(str, row)) for row in [COLUMNS, *zip(*COLUMNS.values(), strict=True)])
FOUR = "Dose–response, 4 parameters"
SHAPES = {shape.name: shape for shape in offered_shapes()}


def added(sheet, name, x):
    return with_missing_ones(sheet, [SHAPES[name].candidate(sheet, sheet.data.table, Roles("y", x))])


def estimates(sheet):
    return {each.name: each.estimate for each in evaluate(sheet).data.models[1].coefficients()}


def scales(sheet):
    return [curve_words(each.formula, sheet.data.table).doses[1] for each in sheet.candidates]


def on_table(sheet, text):
    sheet, said = with_curves_suited(sheet, data := read_data(text, Layout()))
    return sheet.edited(data=data), said


@pytest.mark.parametrize(
    "scale, names",
    [
        (
            DoseScale.LOG10,
            "log dose|logC|log10_conc|Log[M]|LOGDOSE|doseLog|dose-log|Dose (log M)|lgC|log₁₀ c",
        ),
        (DoseScale.LOG10, "lognM|loguM|logagonist|loginhibitor|Logmolar|LOGA|log 2,4-D|logethanol|log 10 c"),
        (DoseScale.LN, "lnC|ln(dose)|natural log of dose"),
        (DoseScale.LOG2, "log2conc|log_2_dose|log₂ dose|Log 2 dose|log base 2 dose"),
        (DoseScale.MINUS_LOG10, "-log[M]|`−log10 dose`|negLogC"),
        (DoseScale.DOSE, "dose|logger|analog|biology|logistic|ANALOG_IN|kiln|LNP dose|LNCaP|LN229|lncRNA"),
    ],
)
def test_a_name_says_what_its_column_holds(scale, names):
    assert [name for name in names.split("|") if likely_scale(name, np.arange(4.0)) is not scale] == []


def test_values_that_no_logarithm_has_are_doses():
    assert likely_scale("dose (log scale)", np.array([1.0, 10, 100])) is DoseScale.DOSE
    assert likely_scale("Dose (half-log steps)", np.array([0, 0.1, 0.3, 1, 3, 10, 30])) is DoseScale.DOSE
    assert likely_scale("log dose", np.log10([1.1, 2, 5, 10, 20, 50, 100])) is DoseScale.LOG10
    assert likely_scale("dose", np.array([1.0, -999, 3, np.nan])) is DoseScale.DOSE
    assert likely_scale("conc", np.array([-0.03, 0.5, 4, 20, np.nan])) is DoseScale.DOSE
    assert likely_scale("conc", np.array([-0.3, 0, 1, 3])) is DoseScale.LOG10


@pytest.mark.parametrize("x", list(COLUMNS)[1:])
def test_the_fit_is_the_same_on_every_scale_of_the_dose(x):
    chosen = added(with_curves(DOSES), FOUR, x)
    other = "M" if x == "dose" else "dose"
    moved = added(with_curves(DOSES), FOUR, other)
    moved = with_roles(moved, moved.data.table, Roles("y", other), Roles("y", x))
    assert moved.candidates == chosen.candidates
    found = estimates(chosen)
    assert (found["Hill"], found["EC50"]) == pytest.approx(
        (SLOPE, EC50 * (1e9 if "nM" in x else 1)), rel=1e-4, abs=0
    )
    said = [each.severity for each in evaluate(chosen).findings if each.code is Code.LOG_DOSE]
    assert said == ([] if x == "dose" else [Severity.NOTE])


def test_only_curves_of_doses_have_a_form_for_logarithms():
    written = {name: added(with_curves(DOSES), name, "M").candidates[0].formula for name in SHAPES}
    assert [name for name, text in written.items() if "10^M" in text] == list(SHAPES)[:6]
    assert written["Substrate inhibition"].startswith("y ~ Vmax * 10^M / (Km + 10^M + (10^M)^2 / Ki)")


def test_the_users_choice_goes_to_every_curve_and_to_later_ones():
    x, sheet = "log dose (nM)", with_curves(DOSES)
    sheet, table = added(sheet, FOUR, x), sheet.data.table
    sheet = with_rivals(sheet, "Related curves:")
    assert scales(sheet) == [DoseScale.LOG10] * 3
    sheet = added(with_dose_scale(sheet, table, x, DoseScale.DOSE), "Hill", x)
    sheet = with_rivals(sheet, "Related curves:", -1)
    assert scales(sheet) == [DoseScale.DOSE] * 6


def test_switching_keeps_the_users_names_and_conditions():
    sheet = with_curves(DOSES, "y ~ top * M / (half + M), 0 < half < 5, top = 100")
    switched = with_dose_scale(sheet, sheet.data.table, "M", DoseScale.LN)
    assert switched.candidates[0].formula == "y ~ top * exp(M) / (half + exp(M)), 0 < half < 5, top = 100"


def test_a_typed_curve_that_takes_logarithms_as_doses_gets_a_remedy_that_works():
    text = "y ~ B + (A - B) / (1 + ({} / C)^h), C > 0, h > 0"
    findings = evaluate(with_curves(DOSES, text.format("`log dose (nM)`"))).findings
    (caution,) = (each for each in findings if each.code is Code.LOG_DOSE)
    assert caution.severity is Severity.CAUTION
    dose = caution.remedy.partition("or write ")[2].removesuffix(" in its place.")
    assert estimates(with_curves(DOSES, text.format(dose)))["h"] == pytest.approx(SLOPE, rel=1e-4)


def test_another_table_brings_its_own_scale_unless_it_looks_like_the_last():
    doses, logs = xy_table(10**LOGS, EFFECTS), xy_table(LOGS, EFFECTS)
    sheet, said = on_table(added(with_curves(doses), FOUR, "x"), logs)
    assert said == "“x” is now taken as log10(dose)."
    assert estimates(sheet)["Hill"] == pytest.approx(SLOPE, rel=1e-4)
    assert scales(on_table(sheet, doses)[0]) == [DoseScale.DOSE]
    chosen = with_dose_scale(sheet, sheet.data.table, "x", DoseScale.LN)
    assert scales(on_table(chosen, xy_table(LOGS + 1, EFFECTS))[0]) == [DoseScale.LN]


X = np.arange(1.0, 13)
BENT = [1.2, 1.9, 3.1, 4.2, 4.8, 6.1, 5.6, 5.1, 4.4, 4.1, 3.4, 3.1]
CORNER = "y ~ a + b * x + c * pmax(x - x0, 0), x0 >= {}, x0 <= {}"
PEAK = "y ~ B + A * exp(-0.5 * ((x - m) / w)^2), w >= {}"


@pytest.mark.parametrize("bounds", [("min(x)", "max(x)"), (-5, 6)])
def test_a_saved_corner_is_found_in_a_table_with_other_units(bounds, tmp_path):
    sheet = with_curves(xy_table(X - 6, BENT), CORNER.format(*bounds), formulas=["y ~ x"])
    assert curve_words(sheet.candidates[0].formula, sheet.data.table).shape == "Broken line"
    worksheets.save(saved := tmp_path / "corner.bicsheet", SavedWork(sheet))
    (minutes := tmp_path / "minutes.csv").write_text(xy_table(60 * X, BENT))
    assert json_of("compare", saved, "--data", minutes)["models"][0]["bic"] == pytest.approx(-3.9810635)


def test_the_old_tables_numbers_are_rewritten_and_other_numbers_are_named():
    old = xy_table(X / 3, BENT)
    sheet = with_curves(old, PEAK.format(0.166666667), PEAK.format(0.4))
    assert on_table(sheet, old)[0].candidates == sheet.candidates
    sheet, said = on_table(sheet, xy_table(X / 100, BENT))
    assert [each.formula for each in sheet.candidates] == [PEAK.format("spacing(x) / 2"), PEAK.format(0.4)]
    assert (
        said
        == "The bounds of Peak now follow “x”. Peak still has w >= 0.4. Check that this suits the new table."
    )
