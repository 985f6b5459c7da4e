"""Reported BICs and AICs: their forms, and the recovery of k and n. All figures are invented."""

import re
from math import log
from random import Random

import pytest

from core.base.findings import blockers
from core.comparison.evaluation import evaluate
from core.files import examples, worksheets
from core.fitting.audit import audit_of
from core.printouts.reader import read_printout
from core.report.as_text import as_text
from core.report.comparison import full_report
from core.report.conclusion import conclusion
from core.text.calculator import calculate
from core.worksheet.candidates import Measure, Statement
from core.worksheet.edits import with_measure
from core.worksheet.inputs import Worksheet
from core.worksheet.reported import BicForm, ModelKind
from core.worksheet.saved import SavedWork
from tests.commands import DATA, json_of
from tests.sheets import CONFIRMED, line_and_curve, typed

FACTORS = {BicForm.STANDARD: 1, BicForm.NEGATED: -1, BicForm.HALVED: -0.5}
MISPRINT = next(title for title in examples.TITLES if "misprint" in title)


def pasted(text, n=None):
    sheet = Worksheet().with_added(model.candidate(n) for model in read_printout(text).models)
    return sheet.edited(confirmed=CONFIRMED)


def bics(*fits, **others):
    return typed(*fits, measure=Measure.BIC, **others)


def random_table(random):
    """A table in some layout, form and precision, with its true n, each k and each standard BIC."""
    n = round(10 ** random.uniform(1.7, 6))
    counts = random.sample(range(1, 41), random.randint(2, 6))
    logliks = [-n * random.uniform(0.7, 2) * random.choice((1, 1, -1)) for _ in counts]
    headings = random.choice(
        [("logLik", "AIC", "BIC"), ("k", "logLik", "BIC"), ("k", "AIC", "BIC"), ("k", "-2LL", "AIC", "BIC")]
    )
    form = random.choice(list(FACTORS)) if "logLik" in headings else BicForm.STANDARD
    places = {heading: 0 if heading == "k" else random.randint(0, 5) for heading in headings}
    true_bics = [k * log(n) - 2 * loglik for k, loglik in zip(counts, logliks, strict=True)]
    rows = [["Model", *headings]]
    for i, (k, loglik, bic) in enumerate(zip(counts, logliks, true_bics, strict=True)):
        values = {"k": k, "logLik": loglik, "-2LL": -2 * loglik}
        values |= {"AIC": FACTORS[form] * (2 * k - 2 * loglik), "BIC": FACTORS[form] * bic}
        grouping = "," if any(places.values()) else ""
        cells = (f"{values[h]:{grouping}.{places[h]}f}".replace("-", "−") for h in headings)
        rows.append([f"M{i}", *cells])
    if random.random() < 0.3:
        rows = list(zip(*rows, strict=True))
    separator = random.choice(("\t", " | ", ";", " ", "   "))
    return "\n".join(map(separator.join, rows)), form, n, counts, true_bics


@pytest.mark.parametrize("seed", range(8))
def test_random_tables_at_random_precisions_give_back_their_k_and_n(seed):
    random, exact = Random(seed), 0
    for _ in range(100):
        text, form, n, counts, true_bics = random_table(random)
        sheet = pasted(text).edited(bic_form=form).edited(confirmed=CONFIRMED)
        audit, evaluation = audit_of(sheet), evaluate(sheet)
        assert not blockers(evaluation.findings), text
        assert audit.form is form and n in audit.shared, text
        for fit, k, bic in zip(evaluation.fits, counts, true_bics, strict=True):
            assert k in audit.implied[fit.id].counts and n in audit.implied[fit.id].sizes, text
            assert fit.known_k in (k, None) and fit.known_n in (n, None), text
            assert float(fit.bic) == pytest.approx(bic, abs=1.0001), text
        exact += all(not fit.lacks for fit in evaluation.fits)
    assert exact > 30


def test_a_changed_digit_in_a_random_table_is_never_ranked():
    random = Random(1)
    for _ in range(100):
        n, rows = random.randint(50, 5000), []
        for k in random.sample(range(2, 30), 4):
            loglik = -n * random.uniform(1, 2)
            rows.append([loglik, 2 * k - 2 * loglik, k * log(n) - 2 * loglik])
        row = random.randrange(4)
        rows[row][random.randrange(3)] += random.choice((-1, 1)) * 10 ** random.randint(0, 2)
        lines = (f"M{i}\t" + "\t".join(f"{value:.2f}" for value in own) for i, own in enumerate(rows))
        evaluation = evaluate(pasted("\n".join(["Model\tLL\tAIC\tBIC", *lines])))
        (finding,) = blockers(evaluation.findings)
        assert [id for id, _ in finding.beside] == [row + 1] and f"M{row}" in finding.problem


@pytest.mark.parametrize(
    ("form", "worse", "better"),
    [
        ("standard", "170.43", "162.52"),
        ("standard", "-162.52", "-170.43"),
        ("negated", "-170.43", "-162.52"),
        ("halved", "-85.215", "-81.26"),
        ("per-observation", "5.3259375", "5.07875"),
    ],
)
def test_each_form_gives_the_same_difference(form, worse, better):
    evaluation = evaluate(bics(("A", 32, 3, worse), ("B", 32, 4, better), bic_form=BicForm(form)))
    assert float(evaluation.pair.total) == pytest.approx(-7.91)
    assert float(evaluation.pair.fit_term) == pytest.approx(-7.91 - log(32))


def test_a_bic_per_observation_and_an_aic_need_n():
    per_row = bics(("A", "", 3, 5.3), ("B", "", 4, 5.1), bic_form=BicForm.PER_OBSERVATION)
    for sheet in (per_row, typed(("A", "", 3, 170), ("B", "", 4, 160), measure=Measure.AIC)):
        assert [finding.beside for finding in blockers(evaluate(sheet).findings)] == [
            ((1, "n"),),
            ((2, "n"),),
        ]


@pytest.mark.parametrize(
    ("rows", "n", "form"),
    [
        ("A 3 -80.01 -170.42\nB 4 -74.33 -162.52", None, "negated"),
        ("A 3 -80.01 -85.21\nB 4 -74.33 -81.26", None, "halved"),
        ("A 3 -80.01 5.3255\nB 4 -74.33 5.0788", 32, "per-observation"),
    ],
)
def test_a_log_likelihood_settles_the_form_whatever_was_chosen(rows, n, form):
    sheet = (
        pasted(f"Model k logLik BIC\n{rows}", n).edited(bic_form=BicForm.STANDARD).edited(confirmed=CONFIRMED)
    )
    evaluation = evaluate(sheet)
    assert audit_of(sheet).form == form and Statement.BIC_FORM not in evaluation.comparability.needed
    assert float(evaluation.pair.total) == pytest.approx(-7.895, abs=0.01) and evaluation.pair.n == 32


def test_without_a_log_likelihood_no_arithmetic_reverses_a_ranking():
    evaluation = evaluate(pasted("Model AIC BIC\nA -164.4 -170.4\nB -156.7 -162.5"))
    assert evaluation.ranking is None and "its BIC is 6.0 below its AIC" in evaluation.findings[0].problem


def test_the_steps_say_what_they_need_and_fill_in():
    sheet = bics(("A", "", "", "170.43"), ("B", "", "", "162.52"))

    def summaries():
        return [str(step.summary) for step in evaluate(sheet).steps[1:]]

    assert evaluate(sheet).verdict.headline == "B has the lower BIC, by 7.910"
    assert summaries() == ["Needs k for A and B", "Needs k and n for A and B", "162.520 − 170.430 = −7.910"]
    sheet = sheet.with_field(1, "count", "3").with_field(2, "count", "4").with_field(1, "n", "32")
    assert summaries()[1:] == ["Needs n for B", "162.520 − 170.430 = −7.910"]
    assert evaluate(sheet).verdict.strength == "strong" and evaluate(sheet).pair is None
    sheet = sheet.with_field(2, "n", "32")
    assert summaries()[2] == "−11.376 + 3.466 = −7.910"  # ln 32 = 3.466


def test_nothing_that_is_unknown_is_reported_as_a_number():
    evaluation = evaluate(bics(("A", "", "", "170.43"), ("B", "", 4, "162.52"), ("C", "", "", "175")))
    said = as_text(full_report(evaluation, "", True)) + conclusion(evaluation)
    assert not re.search(r"n = 1\b|k = 0|\b1 observation", said)
    assert "A (BIC = 170.43); B (k = 4, BIC = 162.52)" in said
    result = json_of("compare", "--model", "name=A bic=170.43", "--model", "name=B k=4 bic=162.52")
    assert [(m["k"], m["n"], m["bic"], m["aic"]) for m in result["models"]] == [
        (None, None, 170.43, None),
        (4, None, 162.52, None),
    ]
    assert (result["n"], result["pair"], result["best"]) == (None, None, ["B"])


@pytest.mark.parametrize("name", ["paper_rows", "lmer_summaries", "aic_and_bic_tables", "r_gam", "mixtures"])
def test_each_line_of_the_audit_checks_on_a_calculator(name):
    steps = evaluate(pasted((DATA / "reported" / f"{name}.txt").read_text("utf-8"))).steps
    sums = [
        re.search(r"[:=] ([^:=a-km-zA-Z]+) [=≈] \+?(−?[\d.]+)(?:,|$)", str(x)) for s in steps for x in s.lines
    ]
    assert len(list(filter(None, sums))) >= 5
    for expression, result in (found.groups() for found in sums if found):
        last_digit = 10 ** -len(result.partition(".")[2])
        assert float(calculate(expression)) == pytest.approx(float(calculate(result)), abs=last_digit / 2)


def test_a_misprint_can_be_corrected_or_cleared():
    sheet = examples.example(MISPRINT)
    assert "give a BIC of 3155.18" in blockers(evaluate(sheet).findings)[0].problem  # 3016.70 + 23 ln 412
    corrected = sheet.with_field(4, "value", "3155.18")
    cleared = (
        sheet.with_field(4, "value", "").with_field(4, "measure", Measure.LOGLIK).with_field(4, "n", "412")
    )
    for mended in (corrected, cleared):
        ranking = evaluate(mended.edited(confirmed=CONFIRMED)).ranking
        assert ranking.order[0].name == "3 classes" and float(ranking.delta[4]) == pytest.approx(
            19.02, abs=0.01
        )


def test_the_kind_supplies_the_words_and_must_be_confirmed_again():
    sheet = bics(("A", 66, 4, "259.46"), ("B", 66, 6, "263.17")).edited(kind=ModelKind.MIXED)
    assert "all by REML with the same fixed effects" in blockers(evaluate(sheet).findings)[0].remedy
    first, second, *_ = evaluate(sheet.edited(confirmed=CONFIRMED)).steps
    assert "subjects in SAS" in str(first.why) and "the variances and the covariances" in str(second.why)
    assert not first.aside and not line_and_curve().asks_kind


@pytest.mark.parametrize(
    ("other", "says"),
    [
        ("11", "≈ +0.126. The winner does not change: A"),  # 3.71 − 2 ln 66 + 2 ln 11
        ("8", "≈ −0.510. The winner changes: B"),
        ("x", "which is not a number"),
    ],
)
def test_step_4_tries_the_other_n(other, says):
    sheet = bics(("A", 66, 4, "259.46"), ("B", 66, 6, "263.17"), kind=ModelKind.MIXED, other_n=other)
    assert says in str(evaluate(sheet).steps[3].aside)
    assert evaluate(sheet).verdict.headline == "A has the lower BIC, by 3.710"


def test_all_of_it_is_saved(tmp_path):
    sheet = pasted((DATA / "reported" / "lme_anova.txt").read_text("utf-8"))
    sheet = sheet.edited(kind=ModelKind.MIXED, bic_form=BicForm.STANDARD, other_n="11")
    worksheets.save(tmp_path / "a.bicsheet", SavedWork(sheet))
    assert worksheets.load(tmp_path / "a.bicsheet").worksheet == sheet


@pytest.mark.parametrize(("kind", "has_test"), [("survival", True), ("mixture", False), ("mixed", False)])
def test_there_is_no_chi_squared_test_where_it_does_not_hold(kind, has_test):
    models = "--model=name=A n=100 k=5 bic=420.0", "--model=name=B n=100 k=8 bic=415.0"
    assert (json_of("compare", *models, "--kind", kind)["pair"]["test"] is not None) is has_test


def test_another_column_of_a_table_can_be_chosen_and_its_empty_cell_stays_empty():
    sheet = with_measure(pasted("Model\tk\tAIC\tBIC\nA\t3\t120.5\t126.2\nB\t4\t\t125.0\n"), Measure.AIC)
    assert [candidate.value for candidate in sheet.candidates] == ["120.5", ""]
    assert [candidate.value for candidate in with_measure(sheet, Measure.BIC).candidates] == [
        "126.2",
        "125.0",
    ]
