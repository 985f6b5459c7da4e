"""Runs a worksheet's subset search, and brings chosen subsets back. The way into this package."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding, InputError
from core.base.progress import Cancelled, check_cancel, stage, watched_by
from core.comparison.evaluation import corrected_table
from core.criteria.catalogue import BIC, SEARCH_CRITERIA
from core.fitting.family_choice import GlmSpecification, default_family, specify_formula
from core.fitting.folds import assign_folds, fold_positions
from core.fitting.glm.newton import NotConverged
from core.fitting.linear.design import Design, coded_columns
from core.formula.cells import Indices
from core.formula.formula import read_formula, usable_formula
from core.formula.lm_call import sides
from core.formula.names import Names
from core.formula.syntax import FormulaError
from core.formula.terms import Role
from core.search import words
from core.search.candidates import (
    Candidates,
    by_levels,
    designer_for,
    find_candidates,
    size_of,
    subset_design,
    write_formula,
)
from core.search.engine.plan import Found, Plan, Rules, Scored
from core.search.subsets import LikelihoodSubsets, SquaresSubsets, Subsets, validate
from core.tables.table import Table
from core.text.digits import without_round_off
from core.worksheet.candidates import FormulaCandidate, spelling
from core.worksheet.edits import with_search_settings
from core.worksheet.error_model import Weights, WeightsRule
from core.worksheet.family import Family, family_of_call
from core.worksheet.fingerprints import search_inputs
from core.worksheet.inputs import Folds, Method, SearchSettings, Worksheet
from core.worksheet.saved import SavedSearch
from core.worksheet.search_result import Picks, SearchResult, Subset

_USUAL_TOP = 10  # How many of the best subsets overall are listed unasked.


def candidate_terms(table: Table, text: str, split_factors: bool) -> tuple[str, ...]:
    """The labels of the terms that a search would choose among; none if the formula cannot be read.

    Quick enough for each edit, as it measures only the factors.
    """
    try:
        formula = read_formula(text, Names(table))
        if not split_factors or all(variable.role is not Role.FACTOR for variable in formula.predictors):
            return tuple(term.label for term in formula.terms)
        formula = usable_formula(text, table)
        coded = coded_columns(formula, designer_for(formula, table, None).factors(formula))
    except FormulaError:
        return ()
    labels: list[str] = []
    for term, columns in zip(formula.terms, coded, strict=True):
        groups = by_levels([(column.name, column.levels) for column in columns])
        labels += (label if levels else term.label for label, levels, _ in groups)
    return tuple(labels)


def run_search(table: Table, settings: SearchSettings, weights: Weights | None, folds: Folds) -> SearchResult:
    """Finds the best subset of each size, the best overall, and the size that each criterion picks.

    A user's mistake comes back as a blocker. After Cancel, the best so far comes back.
    """
    run = _Run(table, settings)
    try:
        with np.errstate(all="ignore"):
            run.search(weights, folds)
    except Cancelled:
        findings = (*run.result.findings, words.CANCELLED)
        return replace(run.result, exact=False, cancelled=True, findings=findings)
    except FormulaError as error:
        run.tell(error.finding)
    except NotConverged:
        return SearchResult(family=run.result.family, findings=(words.not_converged(run.result.family),))
    return run.result


class _Run:
    """One search. `result` grows stage by stage, so that it can be returned wherever the work stops."""

    def __init__(self, table: Table, settings: SearchSettings) -> None:
        self.result = SearchResult()
        self._table, self._settings = table, settings

    def tell(self, *findings: Finding) -> None:
        self._record(findings=(*self.result.findings, *findings))

    def _record(self, **fields: Any) -> None:
        self.result = replace(self.result, **fields)

    def search(self, weights: Weights | None, folds: Folds) -> None:
        settings = self._settings
        specification = specify_formula(settings.formula, settings.family, self._table)
        if isinstance(specification, GlmSpecification):
            self._record(family=specification.family)
        design, findings = subset_design(self._table, settings.formula, weights)
        self.tell(*findings)
        candidates = find_candidates(design, settings.split_factors)
        design, sample = candidates.design, design.sample
        self._record(n=sample.n, rows_dropped=len(sample.dropped), terms=candidates.labels)
        if not candidates.choices:
            raise words.no_candidates()
        rules = candidates.rules(settings.keep, Names(self._table))
        self._check_width(rules, design)
        held_out = self._folds(folds, design)

        subsets: Subsets
        if isinstance(specification, GlmSpecification):
            subsets = LikelihoodSubsets(specification, design, rules)
        else:
            subsets = SquaresSubsets(design)
        self._record(n=subsets.n)
        most, top = self._most(design), self._top()
        plan = Plan(rules, settings.method, settings.best_only, most, subsets.exact, top)
        search = subsets.search(plan)
        self._check_smallest(search.smallest, design)
        searching = 1 / (1 + len(held_out))  # Each fold is searched too.
        try:
            with stage(0, searching):
                search.run()
            found = search.results()
            self._show_found(found, candidates, subsets, plan)
        except Cancelled:
            with watched_by(None), suppress(FormulaError):
                self._show_found(search.results(), candidates, subsets, plan)
            raise
        self._record(exact=settings.method is Method.EXHAUSTIVE)
        self._explain(design, subsets, plan, found)
        try:
            if held_out:
                with stage(searching, 1):
                    results = validate(subsets, replace(plan, top=0), found.by_size, held_out)
                pairs = list(zip(self.result.subsets, results, strict=True))
                self._show([replace(s, cv_mse=v.mse, cv_se=v.standard_error) for s, v in pairs])
                if undefined := {s.size: v.reason for s, v in pairs if v.reason}:
                    self.tell(words.no_validation(list(undefined), undefined[min(undefined)]))
        finally:
            if plan.most < subsets.full_p:
                self._check_minimum(candidates, plan, found.by_size[-1])

    def _check_width(self, rules: Rules, design: Design) -> None:
        family, is_exhaustive = self.result.family, self._settings.method is Method.EXHAUSTIVE
        free = int(np.count_nonzero(~rules.forced))
        if family.is_least_squares:
            width = int(np.count_nonzero(~rules.in_subset(rules.forced)))
            if is_exhaustive and width > limits.EXHAUSTIVE_COLUMNS:
                raise words.too_many_columns(width, design)
        elif len(design.columns) > limits.LIKELIHOOD_SEARCH_COLUMNS:
            raise words.too_wide_for(family, design)
        elif is_exhaustive and free > limits.LIKELIHOOD_SEARCH_TERMS:
            raise words.too_many_terms(family, free)

    def _top(self) -> int:
        """How many of the best subsets overall to list. Only an exhaustive search can know them."""
        settings = self._settings
        if settings.method is not Method.EXHAUSTIVE:
            return 0
        usual = 0 if settings.best_only else _USUAL_TOP
        return usual if settings.top is None else max(min(settings.top, limits.TOP_SUBSETS), 0)

    def _folds(self, folds: Folds, design: Design) -> list[Indices]:
        if not self._settings.cross_validate:
            return []
        try:
            return fold_positions(assign_folds(folds, self._table, design.sample.rows))
        except InputError as error:
            raise FormulaError(Code.BAD_FOLDS, str(error), "") from None

    def _most(self, design: Design) -> int:
        """The most coefficients that a subset may have, with the intercept."""
        n, max_size = self.result.n, self._settings.max_size
        if max_size is None:
            return n // 2  # Near n coefficients, even noise fits perfectly.
        return min(max_size + 1 if design.formula.intercept else max_size, n - 1)

    def _check_smallest(self, p: int, design: Design) -> None:
        max_size, size = self._settings.max_size, size_of(p, design)
        if p >= self.result.n:
            raise words.too_few_rows(p, self.result.n)
        if max_size is not None and max_size < size:
            raise words.size_too_small(max_size, size)

    def _show_found(self, found: Found, candidates: Candidates, subsets: Subsets, plan: Plan) -> None:
        described = {}
        for fitted in dict.fromkeys([*found.by_size, *found.top]):
            check_cancel()
            described[fitted] = _described(fitted, candidates, subsets, plan)
        self._record(top=tuple(described[fitted] for fitted in found.top))
        self._show([described[fitted] for fitted in found.by_size])

    def _show(self, subsets: Sequence[Subset]) -> None:
        """Puts these subsets in the result, with the picks among them."""
        best_only = self._settings.best_only
        choosing = [each for each in SEARCH_CRITERIA if each.criterion is BIC or not best_only]
        picks = Picks(**{each.shown.pick_field: each.choose(subsets) for each in choosing})
        best = next(subset for subset in subsets if subset.size == picks.bic)
        self._record(by_size=() if best_only else tuple(subsets), best=best, picks=picks)

    def _explain(self, design: Design, subsets: Subsets, plan: Plan, found: Found) -> None:
        settings, n = self._settings, subsets.n
        sample = design.sample
        if len(sample.dropped) and not any(lost.all() for lost in sample.weightless.values()):
            self.tell(words.OTHER_ROWS)
        if subsets.aliased and subsets.full_p < sample.n:
            self.tell(words.aliased(design, subsets.aliased, settings.method, self.result.family))
        best = next(each for each in found.by_size if size_of(each.p, design) == self.result.picks.bic)
        self.tell(*subsets.notes([*found.by_size, *found.top], best))
        if plan.most < subsets.full_p and (settings.max_size is None or plan.most == n - 1):
            self.tell(words.size_limit(plan.most, n, settings.max_size is None, self.result.family))
        if settings.method is not Method.EXHAUSTIVE:
            self.tell(words.stepwise(settings.method))

    def _check_minimum(self, candidates: Candidates, plan: Plan, last: Scored) -> None:
        """Cautions about a pick at the last size that the limit let the search reach."""
        if plan.best_only and plan.rules.can_add(last.subset, plan.most - last.p):
            return
        size = size_of(last.p, candidates.design)
        if stuck := [each.shown.spoken for each in SEARCH_CRITERIA if each.pick(self.result) == size]:
            self.tell(words.no_minimum(stuck, size))


def _described(fitted: Scored, candidates: Candidates, subsets: Subsets, plan: Plan) -> Subset:
    """The subset with its formula and criteria. Raises FormulaError if it fits exactly."""
    design, chosen = candidates.design, candidates.chosen(fitted.subset)
    terms, size = tuple(choice.label for choice in chosen), size_of(fitted.p, design)
    if fitted.loss <= plan.exact:
        raise words.exact_subset(design, terms, size, np.array_equal(fitted.subset, plan.rules.forced))
    figures = subsets.figures(fitted)
    values: dict[str, Any] = {
        each.criterion.key: each.criterion.score(figures).value for each in SEARCH_CRITERIA
    }
    loglik = float(figures.likelihood.deviance) / -2
    if figures.rss is not None and figures.tss:
        values["r2"] = without_round_off(1 - figures.rss / figures.tss)
    return Subset(size, terms, write_formula(candidates, chosen), figures.rss, loglik=loglik, **values)


def search_worksheet(sheet: Worksheet) -> SavedSearch:
    """Runs the worksheet's search, and notes the inputs that the result belongs to."""
    weights = sheet.data.weights if sheet.data else None
    result = run_search(_table_of(sheet), sheet.search, weights, sheet.folds)
    return SavedSearch.of(search_inputs(sheet), result)


def with_starting_search(sheet: Worksheet, table: Table) -> Worksheet:
    """Gives a search that has no formula the response, terms and family of the worksheet's candidates.

    Where they have fewer than two terms between them, it is among all the other columns.
    """
    if sheet.search.formula or not sheet.data_candidates:
        return sheet
    response = sides(sheet.data_candidates[0].formula)[0]
    if not response:
        return sheet
    alike = [c for c in sheet.data_candidates if spelling(sides(c.formula)[0]) == spelling(response)]
    written = [c for c in sheet.formula_candidates if c in alike]
    formulas = []
    for candidate in written:
        with suppress(FormulaError):
            formulas.append(usable_formula(candidate.formula, table))
    terms = {frozenset(v.key for v in term.variables): term.label for f in formulas for term in f.terms}
    right = " + ".join(terms.values())
    if len(terms) < 2 or len(right) > limits.FORMULA_CHARACTERS // 2:
        right = "."
    if formulas:
        right += "".join(f" + {offset.label}" for offset in formulas[0].offsets)
        right += "" if any(formula.intercept for formula in formulas) else " - 1"
    family = sheet.search.family or (written[0].stated_family if written else None)
    return with_search_settings(sheet, formula=f"{response} ~ {right}", family=family)


def search_family(formula: str, family: Family | None, table: Table) -> Family | None:
    """The family that a formula is fitted with. None while it cannot be read."""
    if stated := family or family_of_call(formula):
        return stated
    try:
        return default_family(usable_formula(f"{sides(formula)[0]} ~ 1", table).response, table)
    except FormulaError:
        return None


def with_subsets(sheet: Worksheet, subsets: Iterable[Subset], family: Family) -> Worksheet:
    """Adds each as a candidate, with no name of its own, so that it goes by its terms.

    One that the worksheet already has is only marked as searched.
    """
    table = _table_of(sheet)
    for subset in subsets:
        written = sheet.formula_candidates
        same = [
            c
            for c in written
            if spelling(c.formula) == spelling(subset.formula)
            and search_family(c.formula, c.family, table) is family
            and c.weights is WeightsRule.WORKSHEET
        ]
        if same:
            sheet = sheet.with_field(same[0].id, "searched", True)
            continue
        # A family that goes without saying is left unsaid, as it is for the other candidates.
        is_said = search_family(subset.formula, None, table) is not family or any(c.family for c in written)
        added = FormulaCandidate(0, formula=subset.formula, searched=True, family=family if is_said else None)
        sheet = sheet.with_added([added])
    return sheet


def _table_of(sheet: Worksheet) -> Table:
    if (table := corrected_table(sheet)) is None:
        raise InputError("A search needs a table. Open a data file first.")
    return table
