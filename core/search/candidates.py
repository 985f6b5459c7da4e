"""The terms that a search chooses among: their columns, what each needs, and the formula of any subset."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations, product

import numpy as np
from msgspec.structs import replace

from core.base import limits
from core.base.findings import Code, Finding
from core.base.record import Value
from core.fitting.from_data import columns_with_gaps, workbench_for
from core.fitting.linear.design import Design, Designer, DesignTerm, Level
from core.fitting.linear.fitter import LinearFitter
from core.fitting.linear.products import Product
from core.formula.cells import Mask
from core.formula.formula import Formula, read_formula, usable_formula
from core.formula.names import Names, nearest
from core.formula.syntax import FormulaError, quote_text
from core.formula.terms import Role, Variable, too_wide
from core.search.engine.plan import Rules
from core.tables.table import Table
from core.text.phrases import clipped, listed, quoted
from core.worksheet.error_model import Weights


def subset_design(table: Table, text: str, weights: Weights | None) -> tuple[Design, tuple[Finding, ...]]:
    """One formula's columns, unfitted, and what has to be said of them. Raises FormulaError.

    Any subset of the columns that keeps the intercept has the fit that its own formula would have.
    """
    formula = usable_formula(text, table)
    bench = workbench_for(table, columns_with_gaps(formula), weights)
    with np.errstate(all="ignore"):
        design = bench.fitter(LinearFitter).designer.design(formula, for_subsets=True)
    return design, (*formula.cautions, *bench.sample.notes, *bench.missing_code_cautions([formula]))


def designer_for(formula: Formula, table: Table, weights: Weights | None) -> Designer:
    """The designer on the rows that are complete for this formula. Raises FormulaError if there are none."""
    return workbench_for(table, columns_with_gaps(formula), weights).fitter(LinearFitter).designer


def size_of(p: int, design: Design) -> int:
    """The size of a subset with p coefficients, which does not count the intercept."""
    return p - 1 if design.formula.intercept else p


class SearchTerm(Value):
    """What moves in and out as one: a term, or with split factors, its columns for one level."""

    label: str
    term: DesignTerm
    columns: tuple[int, ...]
    levels: frozenset[Level] = frozenset()

    @property
    def marks(self) -> frozenset[object]:
        """Its variables and levels. It needs each choice whose marks are among these."""
        return self.term.variables | self.levels


class Candidates(Value, eq=False):
    """The terms that a search chooses among, and the design that holds their columns."""

    design: Design
    choices: tuple[SearchTerm, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(choice.label for choice in self.choices)

    def chosen(self, subset: Mask) -> list[SearchTerm]:
        """The choices that a mask over them marks."""
        return [self.choices[index] for index in np.flatnonzero(subset)]

    def rules(self, keep: Iterable[str], names: Names) -> Rules:
        """The choices as the engine sees them. Raises FormulaError if something to keep is not one."""
        numbers: dict[object, int] = {}
        marked = [[numbers.setdefault(mark, len(numbers)) for mark in c.marks] for c in self.choices]
        term_of = np.full(len(self.design.columns), -1)
        has = np.zeros((len(self.choices), len(numbers)), bool)
        for index, choice in enumerate(self.choices):
            term_of[list(choice.columns)], has[index, marked[index]] = index, True
        needs = np.zeros((len(has), len(has)), bool)
        for index, marks in enumerate(marked):
            needs[:, index] = has[:, marks].all(axis=1)
        kept = [index for text in keep for index in self._meant(text, names)]
        return Rules(term_of, needs, np.logical_or.reduce(needs[kept]), self.design.rounding)

    @cached_property
    def coded_by_others(self) -> set[str]:
        """The terms whose columns are not what they would be in a subset's own formula."""
        return {term.label for term in _coded_by_others(self.design)}

    def _meant(self, text: str, names: Names) -> list[int]:
        """The choices that a label stands for, or a term in any spelling."""
        text = text.strip()
        for index, label in enumerate(self.labels):
            if text in (label, label.replace("`", "")):
                return [index]
        try:
            terms = read_formula(f"{self.design.formula.response.label} ~ {text}", names).terms
        except FormulaError:
            terms = ()
        wanted = {frozenset(variable.key for variable in term.variables) for term in terms}
        found = [i for i, choice in enumerate(self.choices) if choice.term.variables in wanted]
        if not wanted or len({self.choices[index].term.variables for index in found}) < len(wanted):
            near = nearest(text, self.labels)
            remedy = (
                f"Did you mean {near[0]}?" if near else f"They are {listed(map(clipped, self.labels), 12)}."
            )
            problem = f"{quoted(text)} cannot be kept, because it is not one of the candidate terms."
            raise FormulaError(Code.UNKNOWN_TERM, problem, remedy)
        return found


def find_candidates(design: Design, split: bool) -> Candidates:
    """Makes each term a choice or, with `split`, each level of a factor. Raises FormulaError if too wide."""
    if not split:
        design = _self_contained(design)
    choices = []
    for term in design.terms:
        if not (split and term.factors):
            choices.append(SearchTerm(term.label, term, tuple(term.columns)))
            continue
        named = [(design.names[index], design.columns[index].levels) for index in term.columns]
        for label, levels, places in by_levels(named):
            choices.append(SearchTerm(label, term, tuple(term.columns[place] for place in places), levels))
    return Candidates(design, tuple(choices))


def by_levels(
    columns: Sequence[tuple[str, Iterable[Level]]],
) -> Iterator[tuple[str, frozenset[Level], list[int]]]:
    """Groups a term's named columns by their levels. Each group has a label, the levels, and its places."""
    groups: dict[frozenset[Level], list[int]] = {}
    for place, (_, levels) in enumerate(columns):
        groups.setdefault(frozenset(levels), []).append(place)
    for shared, places in groups.items():
        yield " + ".join(columns[place][0] for place in places), shared, places


def _coded_by_others(design: Design) -> list[DesignTerm]:
    """The terms whose factors go without a first level on account of a term that they do not need.

    In y ~ 0 + f + g, g has no column for its first level, but in y ~ 0 + g it has.
    """
    margins = {term.variables for term in design.terms}
    if design.formula.intercept:
        margins.add(frozenset())
    coded_by_others = []
    for term in design.terms:
        held = {pair for index in term.columns for pair in design.columns[index].levels}
        if any(
            (f, 0) not in held and term.variables - {v.key} not in margins for v, f in term.factors.items()
        ):
            coded_by_others.append(term)
    return coded_by_others


def _self_contained(design: Design) -> Design:
    """Gives those terms every level, so that any subset means what its own formula would."""
    if not (coded_by_others := _coded_by_others(design)):
        return design
    named = [(design.names[0], design.columns[0])] if design.formula.intercept else []
    terms = []
    for term in design.terms:
        own: dict[Product, str] = {design.columns[index]: design.names[index] for index in term.columns}
        if term in coded_by_others:
            every = [[(f, level) for level in range(len(f.levels))] for f in term.factors.values()]
            for rest, levels in product({c._replace(levels=()): None for c in own}, product(*every)):
                name = f"{term.label} at {', '.join(factor.levels[level] for factor, level in levels)}"
                own.setdefault(rest._replace(levels=tuple(sorted(set(levels)))), name)
        terms.append(replace(term, columns=range(len(named), len(named) + len(own))))
        named += [(name, column) for column, name in own.items()]
        if len(named) > limits.DESIGN_COLUMNS:
            raise too_wide(f"The search needs at least {len(named):,} columns")
    names, columns = zip(*named, strict=True)
    return replace(design, terms=tuple(terms), names=names, columns=columns, added=({},) * (len(named) + 1))


def write_formula(candidates: Candidates, chosen: Sequence[SearchTerm]) -> str:
    """The formula of a subset.

    A whole term keeps its spelling. Part of one is written level by level, as in I(g == "a").
    """
    formula = candidates.design.formula
    apart = _written_apart(candidates, chosen)
    present = {frozenset[object](), *(choice.marks for choice in chosen)}
    main_effects: dict[str, None] = {}
    interactions: dict[str, tuple[bool, int]] = {}  # With the key that puts them in order.
    for choice in chosen:
        term = choice.term
        label = term.label
        if by_level := term.label in apart:
            label = _by_level(choice, formula.intercept and _has_margins(choice, present))
        if len(term.variables) > 1:
            # After x:z, R would code x:f as if x were in the model too.
            interactions[label] = (by_level, -len(term.factors))
        else:
            main_effects[label] = None
    right = [] if formula.intercept else ["0"]
    right += main_effects
    right += sorted(interactions, key=interactions.__getitem__)
    right += [offset.label for offset in formula.offsets]
    return f"{formula.response.label} ~ {' + '.join(right) or '1'}"


def _written_apart(candidates: Candidates, chosen: Sequence[SearchTerm]) -> set[str]:
    """The terms whose own spelling would make other columns, and all that share a factor with those."""
    terms = {choice.term.label: choice.term for choice in chosen}
    held = {index for choice in chosen for index in choice.columns}
    found = {label for label, term in terms.items() if not held >= set(term.columns)}
    found |= candidates.coded_by_others & terms.keys()
    apart: set[str] = set()
    while found != apart:
        apart = found
        factors = {factor for label in apart for factor in terms[label].factors.values()}
        found = {label for label, term in terms.items() if factors.intersection(term.factors.values())}
    return apart


def _has_margins(choice: SearchTerm, present: set[frozenset[object]]) -> bool:
    """Whether the subset also holds this choice without any of its factors, one or several."""
    own = [
        {variable.key, *(level for level in choice.levels if level[0] == factor)}
        for variable, factor in choice.term.factors.items()
    ]
    return all(
        choice.marks.difference(*dropped) in present
        for count in range(1, len(own) + 1)
        for dropped in combinations(own, count)
    )


def _by_level(choice: SearchTerm, has_margins: bool) -> str:
    """A choice as a product of comparisons.

    Without its margins a comparison would get a column for FALSE too, so it is made a number.
    """
    parts = []
    for variable in choice.term.spelled:
        if variable.role is not Role.FACTOR:
            parts.append(variable.label)
            continue
        for level in sorted(choice.levels):
            if level[0] == choice.term.factors[variable]:
                comparison = _comparison(variable, level)
                parts.append(f"I({comparison})" if has_margins else f"I(1 * ({comparison}))")
    return ":".join(parts)


def _comparison(variable: Variable, level: Level) -> str:
    factor, index = level
    name = factor.levels[index]
    if not variable.expression.logical:
        return f"{variable.argument} == {quote_text(name)}"
    return variable.argument if name == "TRUE" else f"({variable.argument}) == 0"
