"""Step 4: the penalty, the sum, its sign, and the ranking in words."""

from core.comparison.difference import BicDifference
from core.comparison.steps.fit_term import change_in_rss, introduces_ln
from core.comparison.steps.step import ABOUT_LN, Step
from core.text.digits import fixed, percent, plain, shown_arithmetic, signed
from core.text.phrases import counted
from core.text.styled import Style, Text, joined, say

QUESTION = say("Is the gain in fit larger than the penalty for the added parameters?")
PENALTY_FORMULA = "(*k*_C − *k*_S) ln *n*"
TOTAL_FORMULA = "BIC_C − BIC_S"


def describe(pair: BicDifference) -> Step:
    product = shown_arithmetic("{} × ln {}", (pair.delta_k, pair.n), fixed(pair.penalty))
    total = shown_arithmetic("{} + {}", (pair.fit_term, pair.penalty), fixed(pair.total), 3, by_places=True)
    colors = (Style.FIT, Style.PENALTY)
    return Step(
        QUESTION,
        summary=total.line(style=Style.BOLD, operands=colors, sign=True),
        lines=(
            product.line(f"penalty = {PENALTY_FORMULA}", Style.PENALTY | Style.BOLD, sign=True),
            total.line(TOTAL_FORMULA, Style.BOLD, colors, sign=True),
        ),
        reading=joined([_sign(pair), _break_even(pair), rounding_range(pair)]),
        why=say(
            "An added parameter nearly always improves the fit, if only by chance, so each costs ln *n*. "
            "Lower BIC is better: a negative difference favors *C*, a positive one *S*.{}",
            "" if introduces_ln(pair) else f" {ABOUT_LN}",
        ),
    )


def _sign(pair: BicDifference) -> Text:
    if pair.is_too_close:
        return say("The figures have too few digits to make the sign certain.")
    if pair.winner is None:
        return say("The difference is zero, to within rounding error: a tie.")
    sign, role = ("negative", "C") if pair.winner is pair.larger else ("positive", "S")
    return say(f"The difference is {sign}, so it favors *{role}*, {{}}.", pair.winner.name)


def _break_even(pair: BicDifference) -> Text:
    if not pair.delta_k:
        return Text()
    added = counted(pair.delta_k, "more parameter")
    if pair.ratio is None or pair.break_even_ratio is None:
        return say(
            "To lower BIC at this *n*, {} must raise the log-likelihood by more than {}.",
            added,
            plain(pair.penalty / 2),
        )
    # In a close call, the two percentages get enough decimals to differ.
    gained, asked = 1 - pair.ratio, 1 - pair.break_even_ratio
    places = next((d for d in range(1, 10) if percent(gained, d) != percent(asked, d)), 1)
    change, needed = change_in_rss(pair, pair.ratio, places), percent(asked, places)
    return say("{}. To lower BIC at this *n*, {} must lower RSS by more than {}.", change, added, needed)


def rounding_range(pair: BicDifference) -> Text:
    """Empty unless the figures are rounded, and that shows in the difference."""
    low, high = map(signed, pair.span())
    if low == high:
        return Text()
    return say("The figures are rounded, so the difference can be anything from {} to {}.", low, high)
