"""The report of a comparison, for a terminal or for a file."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from functools import partial

from msgspec.structs import replace

from core.base.about import NAME, VERSION
from core.base.findings import Code, Finding, Severity
from core.base.progress import stage
from core.comparison import footing
from core.comparison.checks.check import one_of_each
from core.comparison.difference import BicDifference
from core.comparison.evaluation import Evaluation
from core.comparison.steps.step import TITLES
from core.comparison.what_if import WhatIf, why_not_repeatable
from core.criteria.table import CriteriaTable, cross_validated
from core.criteria.words import agreement, significance_sentences
from core.formula.syntax import quote
from core.plots.figure.choice import FigureChoice
from core.report.blocks import Block, Equations, Figure, ForScripts, Heading, Paragraph, Report
from core.report.conclusion import counting_convention
from core.report.fitted import (
    assumptions_section,
    featured_fit,
    figure_section,
    parameters_section,
    read_off_section,
    workbook_sheets,
)
from core.report.tables import candidates_grid, journal_caption, journal_grid, ranking_grid
from core.text.digits import show
from core.text.grid import Grid
from core.text.phrases import counted, listed, short_name, uncapitalized
from core.text.styled import Style, Text, joined, say, styled

_TITLE = "Model comparison by BIC"
_CRITERIA_ACROSS = 5
_PREFIXES = {Severity.BLOCKER: "Stopped: ", Severity.CAUTION: "Caution: ", Severity.NOTE: ""}
_CONVENTION = "BIC = −2*ℓ* + *k* ln *n*, with natural logarithms; lower is better. {}{} Made with {} {}."
_LEAST_SQUARES = (
    "For least squares, *p* counts the coefficients with the intercept, *k* = *p* + 1 adds the error "
    "variance, and −2*ℓ* = *n* [ln 2π + 1 + ln(RSS / *n*)], as in R's BIC()."
)
_SOME_UNDETERMINED = Finding(
    Code.UNDETERMINED,
    Severity.CAUTION,
    "The data do not determine every parameter.",
    "BIC uses the best fit that a curve can approach, and still counts them all.",
)
_WITH_BARS = "With known error bars *s*, *k* counts the coefficients, and −2*ℓ* = χ² + Σ ln 2π*s*²."
_WITH_THETA = "*k* counts the coefficients, the error variance and *θ*. The fits are by maximum likelihood."


def comparison_report(evaluation: Evaluation, appendix: Iterable[Block] = ()) -> Report:
    """For a terminal: the verdict, the ranking, the four steps and `appendix`. It draws nothing."""
    blocks = [*_verdict(evaluation), *_ranking(evaluation), *_working(evaluation), *_flip(evaluation)]
    return Report(evaluation.sheet.title or _TITLE, (*blocks, _convention(evaluation), *appendix))


def full_report(
    evaluation: Evaluation,
    student: str,
    with_criteria: bool,
    section: Sequence[Block] = (),
    figure: FigureChoice | None = None,
) -> Report:
    """For a file or a printer: the results, the working, perhaps the other criteria, and then `section`.

    With no fits, `section` is all.
    """
    convention = _convention(evaluation)
    if section and not evaluation.fits:
        return _report_for_paper(evaluation, student, [*section, convention])
    featured = featured_fit(evaluation, figure)
    # The ranking and the parameters of fits to data have all that the table of candidates would.
    lists_candidates = featured is None or bool(evaluation.sheet.typed_candidates)
    with stage(0, 0.5):
        blocks = [
            *_verdict(evaluation),
            *(() if lists_candidates else _sources(evaluation)),
            *(figure_section(evaluation, featured, figure) if featured else ()),
            *(read_off_section(evaluation, featured) if featured else ()),
            *_ranking(evaluation),
            *(parameters_section(evaluation, featured) if featured else ()),
            *_working(evaluation, lists_candidates),
            *_terms_figure(evaluation),
            *_flip(evaluation),
            convention,
        ]
    with stage(0.5, 0.9):
        if with_criteria and (table := cross_validated(evaluation)):
            blocks += criteria_section(evaluation, table)
            blocks += assumptions_section(evaluation, featured) if featured else []
    report = _report_for_paper(evaluation, student, [*blocks, *section])
    return replace(report, sheets=partial(workbook_sheets, evaluation, figure))


def criteria_section(evaluation: Evaluation, table: CriteriaTable) -> Iterator[Block]:
    """The table of other criteria, whether they agree, why any cell is empty, and the test for the pair."""
    grid = table.grid()
    reasons = dict.fromkeys(
        f"{criterion.title} of {fit.name}: {score.note}"
        for criterion in table.criteria
        for fit in table.fits
        if criterion.title in grid.header and (score := criterion.scores[fit.id]).value is None
    )
    yield Heading("Other criteria")
    yield Paragraph(styled(agreement(table)))
    # In two halves, which fit the width of a page.
    others = range(1, len(grid.header))
    for half in filter(None, (others[:_CRITERIA_ACROSS], others[_CRITERIA_ACROSS:])):
        yield grid.part(range(len(grid.rows)), [0, *half])
    yield Paragraph(joined(["Each criterion's pick is marked.", table.footnote, *reasons]), small=True)
    if test := significance_sentences(evaluation):
        yield Paragraph(test)


def finding_paragraph(finding: Finding) -> Paragraph:
    """A finding as a report shows it: cautions and blockers stand out, and most notes are small."""
    text = say("{}{} {}", styled(_PREFIXES[finding.severity], Style.BOLD), finding.problem, finding.remedy)
    return Paragraph(text, small=finding.severity is Severity.NOTE and finding.code != Code.ROWS_STATED)


def _convention(evaluation: Evaluation) -> Paragraph:
    added = ""
    if any(fit.log_weights for fit in evaluation.fits):
        added += " Weights w add −Σ ln w to −2ℓ."
    if footing.common_column(evaluation.fits):
        added += " A response g(y) adds −2 Σ ln |g′(y)|, which R's BIC() does not."
    fits = evaluation.fits
    counting = [counting_convention(fits)] if any(fit.glm_family for fit in fits) else []
    if errors := next((fit.errors for fit in fits if fit.errors), None):
        counting.append(_WITH_BARS if errors.model.has_bars else _WITH_THETA)
    elif not fits or any(fit.is_least_squares for fit in fits):
        counting.append(_LEAST_SQUARES)
    return Paragraph(say(_CONVENTION, say(" ".join(counting)), added, NAME, VERSION), small=True)


def _report_for_paper(evaluation: Evaluation, student: str, blocks: Iterable[Block]) -> Report:
    columns = [column.name for column in evaluation.table.columns] if evaluation.table else []
    plain = (_without_backquotes(block, columns) for block in blocks)
    name = [Paragraph(styled(student))] if student else []
    return Report(evaluation.sheet.title or _TITLE, (*name, *plain))


def _verdict(evaluation: Evaluation) -> Iterator[Block]:
    verdict = evaluation.verdict
    yield Heading(f"Verdict: {verdict.headline}")
    yield Paragraph(styled(verdict.detail))
    yield from map(finding_paragraph, verdict.further_cautions)
    if checks := one_of_each(verdict.checks):
        dismissed = evaluation.sheet.dismissed
        unchecked = f"Left out of the checks by choice: {listed(dismissed)}." if dismissed else ""
        outcomes = (f"{'Failed' if c.failed else 'Passed'}: {uncapitalized(c.label)}." for c in checks)
        yield Paragraph(joined([styled("Checks of the assumptions.", Style.BOLD), *outcomes, unchecked]))
        given = verdict.detail, *(caution.problem for caution in verdict.further_cautions)
        for check in checks:
            if check.failed and not any(check.findings[0].problem in each for each in given):
                yield Paragraph(styled(check.explanation), small=True)


def _ranking(evaluation: Evaluation) -> Iterator[Block]:
    """Two typed models need no table, since the verdict says it all."""
    ranking = evaluation.ranking
    if ranking and (evaluation.data or len(ranking.order) > 2):
        yield Heading("Ranking")
        yield Paragraph(journal_caption(evaluation), small=True)
        yield journal_grid(evaluation)


def _working(evaluation: Evaluation, lists_candidates: bool = True) -> Iterator[Block]:
    """What was given, and the four steps."""
    if exercise := evaluation.sheet.exercise:
        yield Heading("The exercise")
        yield Paragraph(styled(exercise.statement), small=True)
    if lists_candidates:
        yield Heading("Candidates")
        yield candidates_grid(evaluation)
        yield from _sources(evaluation)
    else:
        yield ForScripts(candidates_grid(evaluation))
    yield from _steps(evaluation)
    if evaluation.ranking and len(evaluation.fits) > 2:
        yield ForScripts(ranking_grid(evaluation.ranking))


def _terms_figure(evaluation: Evaluation) -> Iterator[Block]:
    from core.plots.terms import TermsPlot  # The report for a terminal does without it.

    if evaluation.pair:
        what_if = WhatIf(evaluation.pair)
        caption = say("The fit term, the penalty and their sum against *n*. {}", what_if.held)
        yield Figure(TermsPlot(what_if).plot(), caption=caption)


def _flip(evaluation: Evaluation) -> Iterator[Block]:
    if evaluation.pair is None:
        return
    what_if = WhatIf(evaluation.pair)
    sentences = what_if.caption
    if what_if.flip:
        sentences = say(
            "With the same gain per observation, {} would have the lower BIC from *n* = {} on. "
            "A new sample would have its own gain.",
            short_name(evaluation.pair.larger.name),
            show(what_if.flip),
        )
    yield Paragraph(sentences, small=True)


def _sources(evaluation: Evaluation) -> Iterator[Block]:
    sheet = evaluation.sheet
    if data := sheet.data:
        edits = data.corrections
        is_shared = all(sheet.weights_of(each) == data.weights for each in sheet.data_candidates)
        done = [
            f"{counted(len(edits.cells), 'cell')} corrected" if edits.cells else "",
            f"{listed(text for _, text in edits.missing)} declared missing" if edits.missing else "",
            f"{listed(edits.stack.columns)} stacked as {edits.stack.name}" if edits.stack else "",
            f"weights {data.weights.label}" if data.weights and is_shared else "",
        ]
        yield Paragraph(joined([f"Data: {'; '.join(filter(None, [data.name, *done]))}.", data.credit]), True)


def _in_brief(evaluation: Evaluation) -> Iterator[Finding]:
    """The findings for step 1. The window shows one beside its model, but a report has to name that.

    What holds for several models is said once. So is that curves outside the pair are undetermined.
    """
    pair = evaluation.compared.ids if evaluation.compared else ()
    of_reader = evaluation.table.findings if evaluation.table else ()
    names: dict[Finding, list[str]] = {}
    for finding in (each for each in evaluation.findings if each not in evaluation.verdict.cautions):
        if [field for _, field in finding.beside] != ["formula"]:
            # How to make the reader try again is nothing to the report's own reader.
            names[replace(finding, remedy="") if finding in of_reader else finding] = []
            continue
        id = finding.beside[0][0]
        if pair and id not in pair and finding.code == Code.UNDETERMINED:
            finding = _SOME_UNDETERMINED
        name = short_name(evaluation.sheet.candidate(id).label)
        names.setdefault(replace(finding, beside=()), []).append(name)
    for finding, own in names.items():
        if not all(name in finding.problem for name in own):
            finding = replace(finding, problem=f"For {listed(own, len(own))}: {finding.problem}")
        yield finding


def _without_backquotes(block: Block, names: Sequence[str]) -> Block:
    """Only a formula that is to be typed needs them round these names, and nobody types from a report."""

    def plain(text: str) -> str:
        for name in names if "`" in text else ():
            text = text.replace(quote(name), name)
        return text

    match block:
        case Paragraph(text, small, verbatim=False):
            return Paragraph(Text(tuple((plain(words), style) for words, style in text.spans)), small)
        case Grid(header, rows):
            cells = (tuple(plain(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)
            return Grid(header, tuple(cells))
    return block


def _steps(evaluation: Evaluation) -> Iterator[Block]:
    for number, step in enumerate(evaluation.steps):
        yield Heading(f"{number + 1}. {TITLES[number]}")
        if step.facts:
            yield Paragraph(joined([styled("Checked:" if number == 0 else "", Style.BOLD), *step.facts]))
        if number == 0:
            yield from map(finding_paragraph, _in_brief(evaluation))
        if step.lines:
            yield Equations(step.lines)
        if step.reading and number > 1:
            yield Paragraph(step.reading)
        if step.aside:
            yield Paragraph(step.aside, small=number == 0)


def repeats_section(pair: BicDifference, gain: Decimal) -> list[Block]:
    """If the study were repeated, or else why the pair cannot be. scipy loads only for one that can."""
    heading = Heading("If the study were repeated")
    if reason := why_not_repeatable(pair):
        return [heading, Paragraph(styled(reason))]
    from core.comparison.repeated_studies import Repeats, assumption, outcome

    return [heading, Paragraph(outcome(Repeats(pair, gain), pair.n)), Paragraph(assumption(pair))]
