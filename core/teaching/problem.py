"""A worksheet seen as a problem: the facts that its questions are about."""

from functools import cached_property

from core.base.findings import Code, InputError, blockers
from core.base.record import Value
from core.comparison.difference import BicDifference, Ranking
from core.comparison.evaluation import Evaluation
from core.comparison.steps.comparability import MISMATCHES
from core.fitting.fit import Fit
from core.formula.syntax import quote
from core.tables.table import ColumnKind
from core.worksheet.fingerprints import problem_fingerprint
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Edition


class Problem(Value, eq=False):
    """The steps are about `first` and `second`. That is their order of entry, which gives nothing away."""

    fingerprint: str
    fits: tuple[Fit, ...]
    first: Fit
    second: Fit
    mismatches: tuple[Code, ...]  # Why the candidates cannot be compared.
    ranking: Ranking | None  # None while step 1 blocks.
    exercise: Exercise | None
    edition: Edition
    text_columns: frozenset[str]  # Of the data, as a formula spells them.

    @cached_property
    def pair(self) -> BicDifference:
        """The comparison that steps 2 to 4 ask about. There is one only if there is a ranking."""
        assert self.ranking
        return self.ranking.between((self.first.id, self.second.id))

    @property
    def what_if_n(self) -> int | None:
        return self.exercise.what_if_n if self.exercise else None

    @property
    def withholds_working(self) -> bool:
        """Whether a question can only be skipped, and not have its answer shown."""
        return self.exercise is not None and self.exercise.withholds_working

    def terms_of(self, fit: Fit) -> int | None:
        """How many terms the model has, with the intercept, where that is known."""
        counts = self.exercise.term_counts if self.exercise else ()
        place = self.fits.index(fit)
        return counts[place] if place < len(counts) else len(fit.terms) or None

    def factors_in(self, fit: Fit) -> int:
        """How many of its terms are known to be factors. An invented problem has at most one."""
        if not fit.from_data:
            return int((self.terms_of(fit) or fit.k) < (fit.p or 0))
        labels = (term.label for term in fit.terms if ":" not in term.label)
        return sum(label in self.text_columns or label.startswith("factor(") for label in labels)


def pose(evaluation: Evaluation, edition: Edition = Edition.CURRENT) -> Problem | None:
    """The problem that a worksheet sets. None until every candidate is properly filled in.

    It is about the pair that the author chose, or else the first two: the best two would tell the ranking.
    """
    sheet, fits = evaluation.sheet, evaluation.fits
    codes = [finding.code for finding in blockers(evaluation.findings)]
    if set(codes) - {*MISMATCHES, Code.UNCONFIRMED} or len(fits) < 2:
        return None
    if any(fit.lacks or fit.k % 1 for fit in fits):  # The steps need n, and a k that can be counted.
        return None
    ids = sheet.exercise.pair if sheet.exercise else sheet.pair
    places = [place for place, fit in enumerate(fits) if ids and fit.id in ids]
    if len(places) != 2 or edition is Edition.FORMAT_1:
        places = [0, 1]
    first, second = places
    fingerprint = problem_fingerprint(sheet)
    if places != [0, 1]:  # Answers about one pair say nothing about another.
        fingerprint += f"-{first}-{second}"
    if sheet.exercise and sheet.exercise.number:  # Two problems of an assignment may have the same figures.
        fingerprint += f"-problem-{sheet.exercise.number}"
    mismatches = tuple(code for code in MISMATCHES if code in codes)
    columns = evaluation.table.columns if evaluation.table else ()
    texts = frozenset(quote(column.name) for column in columns if column.kind is ColumnKind.TEXT)
    pair = fits[first], fits[second]
    return Problem(fingerprint, fits, *pair, mismatches, evaluation.ranking, sheet.exercise, edition, texts)


def posed(evaluation: Evaluation) -> Problem:
    """The problem of a worksheet that has to set one."""
    if (problem := pose(evaluation)) is None:
        raise InputError("An exercise needs at least two candidates, all properly filled in.")
    return problem


def coefficients(fit: Fit) -> int:
    """p, for a fit that is sure to have it, as one by least squares is."""
    assert fit.p is not None
    return fit.p


def residual_df(fit: Fit) -> int:
    """The residual degrees of freedom, n − p."""
    return fit.n - coefficients(fit)
