"""The last question of every problem: which conclusion is justified?

Each claim has a short and a long wording. They are picked so that the right one is as often the longest as
the shortest, and it is as often in one place as in another. The same problem always gets the same options.
"""

from itertools import product
from random import Random

from core.base.record import Value
from core.teaching.problem import Problem
from core.teaching.questions.kinds import ChoiceQuestion, Option
from core.teaching.slips import ConclusionSlip, Slip
from core.text.phrases import short_name
from core.text.styled import say
from core.worksheet.saved import Edition

_OPTIONS = 4


class _Claim(Value):
    key: str  # Saved files hold it.
    slip: Slip | None  # None for the claim that is justified.
    short: str  # In both wordings, {} is the name of the candidate with the lowest BIC.
    long: str


_PREFERRED = _Claim(
    "preferred",
    None,
    "On these data, BIC favors {}.",
    "Of the candidates tried, {} has the best balance of fit and size on these data.",
)
_OVERSTATED = (
    _Claim(
        "true-model",
        ConclusionSlip.TRUE_MODEL,
        "{} is the true model.",
        "Since it has the lowest BIC, {} is the model that really produced these data.",
    ),
    _Claim(
        "any-sample",
        ConclusionSlip.ANY_SAMPLE,
        "On more data, {} will still win.",
        "Of the candidates tried, {} will also have the lowest BIC in a larger sample.",
    ),
    _Claim(
        "significant",
        ConclusionSlip.SIGNIFICANT,
        "BIC gives {} a p-value below 0.05.",
        "On these data, the BICs show that {} is significantly better, at the 5% level.",
    ),
    _Claim(
        "fits-well",
        ConclusionSlip.FITS_WELL,
        "BIC shows that {} fits well.",
        "The ranking shows that {} describes these data well, with no pattern left over.",
    ),
    _Claim(
        "best-possible",
        ConclusionSlip.BEST_POSSIBLE,
        "On these data, no model can beat {}.",
        "Of all possible models, {} has the best balance of fit and size on these data.",
    ),
)
_CAUSE = _Claim(
    "cause",
    ConclusionSlip.CAUSE,
    "What {} adds is a real cause.",
    "On these data, BIC shows that the predictors in {} cause the response to change.",
)
_NO_EFFECT = _Claim(
    "no-effect",
    ConclusionSlip.NO_EFFECT,
    "What {} leaves out has no effect.",
    "On these data, BIC shows that whatever {} leaves out has no effect on the response.",
)
_UNDECIDED = (
    _Claim(
        "undecided",
        None,
        "These figures give no single winner.",
        "With the figures as they are given, BIC cannot choose between the leading candidates.",
    ),
    _Claim(
        "all-true",
        ConclusionSlip.TRUE_MODEL,
        "The leading models are all true.",
        "Since their BICs are so close, each of the leading candidates is a true model.",
    ),
    _Claim(
        "always-close",
        ConclusionSlip.ANY_SAMPLE,
        "More data would give no winner either.",
        "In a larger sample, BIC would still be unable to choose between the leading candidates.",
    ),
    _Claim(
        "all-fit-well",
        ConclusionSlip.FITS_WELL,
        "The leading models all fit well.",
        "With the figures as they are given, BIC shows that the leading candidates all fit well.",
    ),
)
_INCOMPARABLE = (
    _Claim(
        "no-ranking",
        None,
        "These figures give no ranking.",
        "The candidates can be ranked once they are fitted and reported in the same way.",
    ),
    _Claim(
        "ranked-anyway",
        ConclusionSlip.RANKED_ANYWAY,
        "The lowest BIC is still the best.",
        "The candidates can still be ranked, if the difference in BIC is larger than 10.",
    ),
    _Claim(
        "equally-good",
        ConclusionSlip.EQUALLY_GOOD,
        "The models are equally good.",
        "Since BIC gives no winner here, the candidates explain the data equally well.",
    ),
    _Claim(
        "never-comparable",
        ConclusionSlip.NEVER_COMPARABLE,
        "These models can never be ranked.",
        "The candidates could not be ranked even if they were all fitted in the same way.",
    ),
)


def _claims(problem: Problem) -> tuple[_Claim, ...]:
    """The justified claim, and then those that go too far."""
    if problem.ranking is None:
        return _INCOMPARABLE
    if len(problem.ranking.best) > 1:
        return _UNDECIDED
    is_largest = problem.ranking.order[0].k == max(fit.k for fit in problem.fits)
    return (_PREFERRED, *_OVERSTATED, _CAUSE if is_largest else _NO_EFFECT)


def _options(problem: Problem) -> dict[str, Option]:
    random = Random(problem.fingerprint)
    justified, *others = _claims(problem)
    claims = [justified, *random.sample(others, _OPTIONS - 1)]
    wordings = list(product(*((claim.short, claim.long) for claim in claims)))
    random.shuffle(wordings)
    longer = random.randrange(_OPTIONS)  # How many of the others are to be longer than the right one.
    chosen = min(wordings, key=lambda texts: abs(sum(len(text) > len(texts[0]) for text in texts) - longer))
    name = short_name(problem.ranking.order[0].name) if problem.ranking else ""
    options = [
        (claim.key, Option(text.format(name), claim.slip is None, (claim.slip,) if claim.slip else ()))
        for claim, text in zip(claims, chosen, strict=True)
    ]
    random.shuffle(options)
    return dict(options)


CONCLUSION = ChoiceQuestion(
    step=3,
    applies=lambda problem: problem.edition is Edition.CURRENT,
    prompt=lambda problem: say("Which conclusion is justified?"),
    options=_options,
    opening="That is not justified:",
    hint=lambda problem: (
        "Ask of each sentence: does it follow from this work alone, or would you need to know something more?"
    ),
    checks=lambda problem: ("Choose the sentence that claims no more than the steps have shown.",),
)
