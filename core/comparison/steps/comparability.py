"""Step 1: one response, the same observations, the same kind of likelihood.

It checks what the fits show, and asks the user by name about each thing that they leave open.
"""

from collections.abc import Sequence

from core.base.findings import Code, Finding, Severity, blockers
from core.base.record import Value
from core.comparison.footing import common_column, weights_differ
from core.comparison.steps import mismatches
from core.comparison.steps.mismatches import Printouts, grouped, mismatch
from core.comparison.steps.reported import check_methods, columns_notes
from core.comparison.steps.step import Step
from core.fitting.audit import audit_of
from core.fitting.fit import Fit
from core.formula.syntax import response_in_words
from core.text.digits import show
from core.text.phrases import clipped, listed, uncapitalized
from core.text.styled import Text, say, styled
from core.worksheet.candidates import Candidate, Measure, Printed, Statement, response_key, spelling
from core.worksheet.error_model import NamedWeights, UnknownWeights
from core.worksheet.inputs import Trap, Worksheet
from core.worksheet.reported import ModelKind

# The findings that say "these cannot be compared", as opposed to "this is not filled in properly".
MISMATCHES = (Code.DIFFERENT_RESPONSE, Code.UNEQUAL_N, Code.MIXED_MEASURES, Code.DIFFERENT_WEIGHTS)
_TRAPS = {
    Trap.ROWS: (
        Code.UNEQUAL_N,
        "The models were fitted to different observations.",
        "An equal n is not enough.",
    ),
    Trap.RESPONSE: (
        Code.DIFFERENT_RESPONSE,
        "The models explain different responses.",
        "The same name is not enough: the quantity and its scale must be the same.",
    ),
    Trap.WEIGHTS: (
        Code.DIFFERENT_WEIGHTS,
        "The models were fitted with different weights.",
        "Their figures are then sums of different things.",
    ),
}
_ORDINARY_WORDS = {
    Statement.ROWS: "They explain the same response, on exactly the same observations",
    Statement.GAUSSIAN: "They are least-squares fits with independent normal errors, and the same weights, "
    "if any",
    Statement.PLAIN_R2: "Each figure is plain R², not adjusted, and every model has an intercept",
}
_NOT_CHECKED = "These BICs assume independent observations, which the worksheet cannot check here."
_MOST_NAMED = 4
# What is left open, and what the user is asked to confirm. {} stands for the candidates.
_WORDS = {
    Statement.WEIGHTS: (
        "The weights, if any, of {} could not be checked.",
        "Every model has the same weights, or none has any (not checked for {})",
    ),
    Statement.INTERCEPT: (
        "The printout does not show whether there is an intercept in {}. If there is none, n and p are "
        "each 1 too high: give n with the printout.",
        "There is an intercept in {} (if not, lower n and p by 1)",
    ),
    Statement.NOT_REML: (
        "The printout does not show whether REML was used for {}.",
        "Maximum likelihood, not REML, was used for {}",
    ),
    Statement.SAME_COUNT: (
        "Stata gave k for {}, and after regress it does not count the error variance.",
        "The error variance is counted in every k, or in none (after regress, Stata leaves it out: see {})",
    ),
    Statement.SAME_FAMILY: (
        "R's table of deviances does not show the family or the weights of {}.",
        "Every model in R's table has one family and the same weights, or none (not checked for {})",
    ),
    Statement.WEIGHTS_ARE_TRIALS: (
        "The printout does not show that the rows of {} are counted trials. Proportions alone, or sampling "
        "weights, give no true likelihood.",
        "Each row of {} has a whole number of trials, as its weight or in its response, and n is their sum",
    ),
    Statement.SAME_DATA: (
        "The data or the subset may differ for {}.",
        "The very same observations were used for {}",
    ),
    Statement.SAME_MISSING: (
        "Rows with missing values were dropped from {}, and the printout does not show which.",
        "The rows dropped for missing values from {} are left out of every model",
    ),
    Statement.SAME_FIXED_EFFECTS: (
        "REML was used for {}, and the paste does not show the fixed effects.",
        "Every model has the same fixed effects (not checked for {})",
    ),
    Statement.DF_IS_K: (
        "The column df was read as k for {}, but no other figure shows that it is.",
        "The df of {} is its number of estimated parameters (if not, correct or clear it)",
    ),
}


class Comparability(Value):
    needed: tuple[Statement, ...]  # What the user has to confirm.
    checked: tuple[Text, ...]  # What the worksheet saw for itself.
    findings: tuple[Finding, ...]

    @property
    def is_stated(self) -> bool:
        """Whether the response and the observations rest on the user's word."""
        return Statement.ROWS in self.needed


def check(sheet: Worksheet, fits: Sequence[Fit]) -> Comparability:
    """Compares what the fits show, and lists what only the user can confirm."""
    printouts = {c.id: c.printed for c in sheet.typed_candidates if c.printed}
    if any(fit.is_discrete for fit in fits) and (unlike := mismatches.check_families(fits)):
        return Comparability(needed_statements(sheet), (), (*unlike, *_check_confirmations(sheet)))
    responses = mismatches.check_responses(fits, printouts)
    audited = audit_of(sheet).findings
    is_n_told = any(finding.code == Code.UNEQUAL_N for finding in audited)
    findings = [
        *responses,
        *check_methods(fits, printouts),
        *audited,
        *([] if is_n_told else _check_sample_sizes(fits, printouts)),
        *mismatches.trials_notes(fits),
        *(mismatches.check_error_model(fits) or _check_measures(fits)),
        *mismatches.check_weights(fits, printouts),
    ]
    if sheet.exercise and sheet.exercise.trap:
        code, problem, why = _TRAPS[sheet.exercise.trap]
        if code not in (finding.code for finding in findings):
            findings.append(Finding(code, Severity.BLOCKER, problem, f"The problem's text says so. {why}"))
        return Comparability((), (), tuple(findings))
    findings += _check_confirmations(sheet)
    findings += [*mismatches.error_model_notes(fits), *columns_notes(printouts)]
    complete = len(fits) == len(sheet.candidates) > 1 and not audited
    checked = _checked(fits, printouts, same_response=not blockers(responses)) if complete else ()
    return Comparability(needed_statements(sheet), checked, tuple(findings))


def needed_statements(sheet: Worksheet) -> tuple[Statement, ...]:
    """Everything that the user has to confirm, doubts included."""
    return tuple(worded_statements(sheet))


def worded_statements(sheet: Worksheet) -> dict[Statement, str]:
    """Everything that the user has to confirm, with the words in which step 1 asks it."""
    needed = {statement for candidate in sheet.candidates for statement in candidate.statements}
    ordinary = {statement: words for statement, words in _ORDINARY_WORDS.items() if statement in needed}
    doubts = {statement: doubt.claim for statement, doubt in doubts_in(sheet).items()}
    if sheet.asks_kind:
        ordinary[Statement.ONE_PROGRAM] = sheet.stated_kind.rule.statement
        if (audit := audit_of(sheet)).is_form_open and Statement.BIC_FORM not in doubts:
            ordinary[Statement.ONE_PROGRAM] += f". {audit.form.rule.claim}"
    return ordinary | doubts


def is_unchecked(fits: Sequence[Fit]) -> bool:
    """Only least-squares fits to data can be ranked again under another error model."""
    return not all(fit.from_data and fit.is_least_squares for fit in fits)


def describe(comparability: Comparability, ranked: Sequence[Fit]) -> Step:
    """`ranked` is empty while the step has not passed."""
    summary = Text()
    if ranked:
        how = "stated" if comparability.is_stated else "checked"
        response = "One scale" if common_column(ranked) else "Same response"
        n = "" if any(fit.known_n is None for fit in ranked) else f"{show(ranked[0].n)} "
        summary = say("{}, same {}observations ({})", response, n, how)
    why = "BIC is a sum over the observations, so it changes when they change. "
    why += "Only models of the same data can be ranked."
    assumes = _NOT_CHECKED if is_unchecked(ranked) else ""
    if ranked and not assumes:
        errors = ranked[0].errors.model.described if ranked[0].errors else "independent"
        assumes = f"These BICs assume Gaussian errors that are {errors}."
    return Step(
        question=say("Can these models be compared?"),
        summary=summary,
        facts=comparability.checked,
        why=say(why),
        aside=styled(assumes),
    )


def _check_confirmations(sheet: Worksheet) -> list[Finding]:
    words = {statement: uncapitalized(claim) for statement, claim in worded_statements(sheet).items()}
    if missing := [statement for statement in words if statement not in sheet.confirmed]:
        doubts = [doubt.problem for statement, doubt in doubts_in(sheet).items() if statement in missing]
        problem = " ".join(doubts) or "The figures alone cannot show that these fits are comparable."
        remedy = f"Confirm in step 1: {'; '.join(words[statement] for statement in missing)}."
        return [Finding(Code.UNCONFIRMED, Severity.BLOCKER, problem, remedy)]
    if words:
        problem = f"Stated, not checked: {'; '.join(words.values())}."
        can_fit = sheet.typed_candidates and sheet.stated_kind is ModelKind.REGRESSION
        remedy = "Fit the candidates to the data file to have this checked." if can_fit else ""
        return [Finding(Code.ROWS_STATED, Severity.NOTE, problem, remedy)]
    return []


def _checked(fits: Sequence[Fit], printouts: Printouts, same_response: bool) -> tuple[Text, ...]:
    everyone = "Both models" if len(fits) == 2 else f"All {len(fits)} models"
    names = {response_key(fit.response) for fit in fits}
    facts = []
    if same_response and len(names) == 1 and fits[0].response:
        facts.append(say("{} explain {}.", everyone, response_in_words(fits[0].response)))
    elif same_response and (column := common_column(fits)):
        facts.append(say("{} explain {}, or a transform of it that can be undone.", everyone, column))
    if all(fit.from_data for fit in fits) and any(fit.glm_family for fit in fits):
        facts += mismatches.family_facts(everyone, fits)
    elif all(fit.from_data for fit in fits):
        weighting = fits[0].weighting
        weights = f"weights {weighting.name}" if isinstance(weighting, NamedWeights) else "no weights"
        if weights_differ(fits):
            weights = "different weights"
        facts.append(say("{} are fitted to the same {} rows.", everyone, show(fits[0].n)))
        facts.append(say("{} are least-squares fits with {}.", everyone, weights))
        if weights_differ(fits):
            facts.append(say("Each is ranked by its full likelihood, which takes account of its weights."))
    elif {fit.known_n for fit in fits} == {fits[0].n} and not _assuming_an_intercept(fits, printouts):
        facts.append(say("{} have *n* = {}.", everyone, show(fits[0].n)))
    return tuple(facts)


def _check_sample_sizes(fits: Sequence[Fit], printouts: Printouts) -> list[Finding]:
    remedy = (
        "A missing value in an added predictor is the usual cause. Refit on the rows that the models share, "
        "or open the data file and the worksheet will do it."
    )
    if assuming := _assuming_an_intercept(fits, printouts):
        remedy += f" If there is no intercept in {listed(assuming, 3)}, lower n and p there by 1."
    groups = grouped([fit for fit in fits if fit.known_n], lambda fit: fit.n)
    return mismatch(Code.UNEQUAL_N, groups, "use", lambda f: f"{show(f.n)} observations", remedy, "n")


def _assuming_an_intercept(fits: Sequence[Fit], printouts: Printouts) -> list[str]:
    """The names of the fits whose n was not printed, but worked out as if they had an intercept."""
    return [f.name for f in fits if f.id in printouts and Statement.INTERCEPT in printouts[f.id].doubts]


def _check_measures(fits: Sequence[Fit]) -> list[Finding]:
    if all(fit.from_data for fit in fits):
        return []  # Each has its full likelihood.
    remedy = (
        "R² is ranked only against R², and a log-likelihood, BIC or AIC only against another of those, "
        "since each leaves out or adds constants of its own. Give every fit the "
        "same way. An RSS can be compared with a residual standard error."
    )
    groups = grouped(fits, lambda fit: fit.basis)
    names = {Measure.BIC: "a BIC", Measure.AIC: "an AIC"}
    return mismatch(
        Code.MIXED_MEASURES, groups, "give", lambda f: names.get(f.measure, f.basis.value), remedy, "measure"
    )


class Doubt(Value):
    """One thing that is left open, in words that name the candidates."""

    problem: str
    claim: str  # What the user confirms.


def doubts_in(sheet: Worksheet) -> dict[Statement, Doubt]:
    """The doubts that matter to this comparison, under the statements that would settle them."""
    doubts = {}
    for statement, (problem, claim) in _WORDS.items():
        if len(sheet.candidates) > 1 and (names := _in_doubt(statement, sheet.candidates)):
            who = listed(names, _MOST_NAMED)
            doubts[statement] = Doubt(problem.format(who), claim.format(who))
    if sheet.stated_kind is ModelKind.MIXED:
        doubts.pop(Statement.NOT_REML, None)  # That kind's own statement allows REML.
    if _in_doubt(Statement.BIC_FORM, sheet.candidates) and (audit := audit_of(sheet)).is_form_open:
        problem = "The table does not show whether a lower or a higher value is better."
        doubts[Statement.BIC_FORM] = Doubt(problem, audit.form.rule.claim)
    if columns := dict.fromkeys(weights.column for weights in mismatches.unexplained_weights(sheet)):
        which = listed(columns, _MOST_NAMED)
        doubts[Statement.WEIGHTS_SOURCE] = Doubt(
            f"The table does not show where the weights from {which} came from. Weights that were worked out "
            "from these responses, such as 1/s² of replicates, win too easily and cannot be ranked.",
            f"The weights from {which} were not worked out from these responses, as 1/s² of replicates is",
        )
    return doubts


def _in_doubt(statement: Statement, candidates: Sequence[Candidate]) -> list[str]:
    """The names of the candidates that a doubt is about; none if the comparison settles it."""
    marked = [c for c in candidates if statement in _printed(c).doubts]
    if statement is Statement.SAME_DATA:
        return [_with_source(c) for c in candidates] if marked or _sources_differ(candidates) else []
    if statement is Statement.SAME_COUNT and len(marked) == len(candidates):
        return []
    if statement is Statement.WEIGHTS and all(c.shows_weights for c in candidates):
        return []  # Step 1 compares them itself.
    return [c.label for c in marked]


def _printed(candidate: Candidate) -> Printed:
    """For a candidate that was not pasted, a printout that shows nothing."""
    return candidate.printed or Printed("", weighting=UnknownWeights())


def _sources_differ(candidates: Sequence[Candidate]) -> bool:
    printouts = [_printed(c) for c in candidates]
    # Two programs have their own names for the same data, but drc runs inside R.
    tables = {("R" if p.program == "drc" else p.program, spelling(p.data)) for p in printouts if p.data}
    programs = {program for program, _ in tables}
    subsets = {spelling(printed.subset) for printed in printouts}
    return len(tables) > len(programs) or len(subsets) > 1


def _with_source(candidate: Candidate) -> str:
    printed = _printed(candidate)
    parts = (("data", printed.data), ("subset", printed.subset))
    source = ", ".join(f"{label}: {clipped(text, 60)}" for label, text in parts if text)
    return f"{candidate.label} ({source})" if source else candidate.label
