import math
import re
from decimal import Decimal, localcontext

from hypothesis import given
from hypothesis import strategies as st

from core.comparison.evaluation import evaluate
from core.comparison.steps.terms import derive
from core.comparison.what_if import WhatIf
from core.criteria.table import tabulate
from core.plots.layout import Frame
from core.plots.terms import TermsPlot
from core.report.as_json import comparison_json
from core.report.as_text import as_text
from core.report.comparison import comparison_report
from core.worksheet.candidates import Measure
from tests.sheets import typed

sizes = st.integers(12, 300) | st.sampled_from([1_000_000, 5_000_000_000, 10**12])
sums = st.floats(1e-3, 1e6) | st.floats(99.999, 100.001) | st.floats(1e-200, 1e200)
figures = {
    Measure.RSS: sums,
    Measure.SIGMA: st.floats(1e-6, 1e6),
    Measure.R2: st.floats(1e-6, 0.999999),
    Measure.LOGLIK: st.floats(-1e9, -1e-3),
    Measure.DEVIANCE: st.floats(1e-3, 1e9),
    Measure.BIC: st.floats(1e-3, 1e9),
    Measure.AIC: st.floats(-1e9, -1e-3),
}


@st.composite
def sheets(draw, measures=tuple(Measure), most=2):
    measure, n = draw(st.sampled_from(measures)), draw(sizes)
    fits = draw(st.lists(st.tuples(st.integers(1, 9), figures[measure]), min_size=2, max_size=most))
    return typed(*((f"M{i}", n, p, repr(value)) for i, (p, value) in enumerate(fits)), measure=measure)


def places(sheet):
    ranking = evaluate(sheet.with_exact_figures()).ranking
    return {fit.name: ranking.place(fit) for fit in ranking.order}


@given(sheets(most=6), st.randoms())
def test_the_order_of_entry_changes_no_ranking(sheet, random):
    shuffled = tuple(random.sample(sheet.candidates, len(sheet.candidates)))
    assert places(sheet.edited(candidates=shuffled)) == places(sheet)


@given(sheets([Measure.RSS, Measure.SIGMA], most=6), st.sampled_from(["1e-30", "0.3048", "2.54", "1000"]))
def test_the_responses_units_change_no_ranking(sheet, factor):
    scaled = sheet
    for c in sheet.candidates:
        scaled = scaled.with_field(c.id, "value", f"{Decimal(c.value) * Decimal(factor):.24e}")
    assert places(scaled) == places(sheet)


@given(sheets([Measure.RSS]))
def test_the_difference_of_the_full_bics_is_the_sum_of_the_two_terms(sheet):
    pair = evaluate(sheet).pair
    n = pair.n
    by_hand = [
        n * (math.log(2 * math.pi * f.rss / n) + 1) + f.k * math.log(n) for f in (pair.simpler, pair.larger)
    ]
    assert math.isclose(by_hand[1] - by_hand[0], pair.fit_term + pair.penalty, abs_tol=n * 1e-12)
    assert abs(pair.larger.bic - pair.simpler.bic - pair.total) < 1e-9


@given(st.integers(1, 6), st.integers(0, 6), st.floats(0.01, 0.998) | st.floats(1, 2))
def test_the_flip_is_what_a_scan_finds(p, added, ratio):
    what_if = WhatIf(evaluate(typed(("S", 40, p, 1), ("C", 40, p + added, f"{ratio:.12e}"))).pair)
    first = max(p + added + 1, 3)
    scan = next((n for n in range(first, 40_000) if n * math.log(ratio) + added * math.log(n) < -1e-12), None)
    assert what_if.flip == (None if scan == first or not added else scan)


def by_calculator(expression):
    """Python's own arithmetic, apart from the product's calculator. None if there are symbols in it."""
    text = expression.translate(str.maketrans({"−": "-", "×": "*", "²": "**2", "[": "(", "]": ")", ",": ""}))
    text = text.replace("2π", "6.283185307179586476925286766559005768394")
    if re.search(r"[^-+*/(). \d]", re.sub(r"ln|exp|(?<=\d)e", "", text)):
        return None
    text = re.sub(r"(\d) ln", r"\1 * ln", re.sub(r"ln ([\d.e-]+)", r"ln(\1)", text))
    with localcontext(prec=60):
        return eval(
            re.sub(r"[\d.]+(e-?\d+)?", r"D('\g<0>')", text),
            {"D": Decimal, "ln": Decimal.ln, "exp": Decimal.exp},
        )


@given(sheets())
def test_every_displayed_line_recomputes_from_its_displayed_operands(sheet):
    result = evaluate(sheet)
    lines = [line for step in result.steps[1:] for line in (step.summary, *step.lines)]
    lines += [line for _, equations in derive(result.pair) for line in equations]
    if result.pair.n <= 10**6:
        lines += [c.working(fit.id) for c in tabulate(result).criteria for fit in result.fits]
    checked = 0
    for line in lines:
        *_, expression, shown = ["x", *re.split(" [=≈] ", str(line))]
        if (value := by_calculator(expression)) is not None:
            shown = Decimal(shown.replace("−", "-"))
            assert abs(value - shown) <= Decimal("0.5000001").scaleb(shown.as_tuple().exponent), line
            checked += 1
    assert checked >= 7
    assert not result.pair.total or not re.search(r"[=≈] [+−]?0(\.0+)?$", str(result.steps[3].summary))


@given(sheets(), st.sampled_from([None, True, False]), st.integers(380, 900), st.integers(150, 600))
def test_the_plot_holds_n_and_the_flip_and_its_labels_never_collide(sheet, log_scale, width, height):
    what_if = WhatIf(evaluate(sheet).pair)
    terms = TermsPlot(what_if, log_scale=log_scale, with_aic=True)
    assert all(0 <= terms.sizes.share(n) <= 1 for n in (what_if.pair.n, what_if.flip) if n)
    boxes = [
        label.box for label in Frame(terms.plot(), width, height).place_labels(lambda text: 7 * len(text), 16)
    ]
    assert len(boxes) >= 5
    for index, a in enumerate(boxes):
        assert 0 <= a.left < a.right <= width and 0 <= a.top < a.bottom <= height
        assert all(
            a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top
            for b in boxes[:index]
        )


anything = (
    st.text(max_size=8)
    | st.text("0123456789.,e-", max_size=8)
    | st.sampled_from(["2", "3", "20", "1e300", "1e-300"])
)


@given(st.lists(st.tuples(anything, anything, anything, anything, st.sampled_from(Measure)), max_size=3))
def test_any_typing_gives_a_ranking_or_a_reason(fits):
    result = evaluate(typed(*fits))
    assert result.ranking or any(finding.problem for finding in result.findings)
    assert result.verdict.headline in as_text(comparison_report(result))
    assert '"findings"' in comparison_json(result, tabulate(result))
