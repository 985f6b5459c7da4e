"""Step 1: one response, the same observations, the same kind of likelihood."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass

from core.digits import show
from core.findings import Finding, Severity
from core.fit import Basis, Fit
from core.phrases import listed, quoted
from core.rich import Text, say
from core.steps.step import Step
from core.worksheet import Measure, Statement, TypedCandidate, Worksheet, response_key

# The findings that say "these cannot be compared", as opposed to "this is not filled in properly".
MISMATCHES = ("different-response", "unequal-n", "mixed-measures", "different-weights")

STATEMENTS = {
    Statement.ROWS: "The models explain one response on the same rows, not just as many rows",
    Statement.GAUSSIAN: "All are least-squares fits with Gaussian errors, and the same weights or none",
    Statement.PLAIN_R2: "Each figure is plain R², not adjusted, and every model has an intercept",
    Statement.ONE_PROGRAM: "All are maximum likelihood (no REML), from one program, with k counted one way",
}


@dataclass(frozen=True)
class Comparability:
    needed: tuple[Statement, ...]  # What the user has to confirm.
    checked: tuple[Text, ...]  # What the worksheet saw for itself.
    findings: tuple[Finding, ...]


def check(sheet: Worksheet, fits: Sequence[Fit]) -> Comparability:
    needed = needed_statements(sheet)
    findings = [
        *_check_responses(fits),
        *_check_sample_sizes(fits),
        *_check_measures(fits),
        *_check_weights(fits),
    ]
    missing = [statement for statement in needed if statement not in sheet.confirmed]
    if missing:
        problem = "The figures alone cannot show that these fits are comparable."
        remedy = f"Confirm in step 1: {'; '.join(_uncapitalized(STATEMENTS[s]) for s in missing)}."
        findings.append(Finding("unconfirmed", Severity.BLOCKER, problem, remedy))
    elif needed:
        problem = f"Stated, not checked: {'; '.join(_uncapitalized(STATEMENTS[s]) for s in needed)}."
        remedy = "Fit the candidates to the data file to have this checked."
        findings.append(Finding("rows-stated", Severity.NOTE, problem, remedy))
    complete = len(fits) == len(sheet.candidates) > 1
    return Comparability(needed, _checked(fits) if complete else (), tuple(findings))


def needed_statements(sheet: Worksheet) -> tuple[Statement, ...]:
    measures = {c.measure for c in sheet.candidates if isinstance(c, TypedCandidate)}
    needs = {
        Statement.ROWS: bool(measures),
        Statement.GAUSSIAN: any(not measure.is_likelihood for measure in measures),
        Statement.PLAIN_R2: Measure.R2 in measures,
        Statement.ONE_PROGRAM: any(measure.is_likelihood for measure in measures),
    }
    return tuple(statement for statement, is_needed in needs.items() if is_needed)


def describe(comparability: Comparability, ranked: Sequence[Fit]) -> Step:
    """`ranked` is empty while the step has not passed."""
    summary = Text()
    if ranked:
        how = "stated" if comparability.needed else "checked"
        summary = say("Same response, same {} observations ({})", show(ranked[0].n), how)
    return Step(
        question=say("Do the models explain the same response, on the same observations, in the same way?"),
        summary=summary,
        facts=comparability.checked,
        why=say(
            "BIC adds up a score over the observations. Other rows or another scale move that total, "
            "whatever the models are worth."
        ),
    )


def _checked(fits: Sequence[Fit]) -> tuple[Text, ...]:
    everyone = "Both models" if len(fits) == 2 else f"All {len(fits)} models"
    from_data = all(fit.from_data for fit in fits)
    facts = []
    if all(fit.response for fit in fits) and len(_groups(fits, lambda f: response_key(f.response))) == 1:
        facts.append(say("{} explain {}.", everyone, fits[0].response))
    if from_data:
        weights = f"weights {fits[0].weights}" if fits[0].weights else "no weights"
        facts.append(say("{} are fitted to the same {} rows.", everyone, show(fits[0].n)))
        facts.append(say("{} are least-squares fits with {}, scored as Gaussian.", everyone, weights))
    elif len({fit.n for fit in fits}) == 1:
        facts.append(say("{} have *n* = {}.", everyone, show(fits[0].n)))
    return tuple(facts)


def _check_responses(fits: Sequence[Fit]) -> list[Finding]:
    # Fits to data have been compared by value, so only their first name matters here.
    by_value = {response_key(fit.response) for fit in fits if fit.from_data}
    named = [fit for fit in fits if fit.response]
    groups = _groups(
        named, lambda f: "" if response_key(f.response) in by_value else response_key(f.response)
    )
    remedy = (
        "A response on another scale, such as log(y) beside y, has residuals in other units. "
        "Refit on one response; if it is the same one, give it the same name."
    )
    return _mismatch(
        "different-response", groups, "explain", lambda f: quoted(f.response), remedy, "response"
    )


def _check_sample_sizes(fits: Sequence[Fit]) -> list[Finding]:
    remedy = (
        "A missing value in an added predictor is the usual cause. Refit on the rows that the models share, "
        "or open the data file and the worksheet will do it."
    )
    groups = _groups(fits, lambda fit: fit.n)
    return _mismatch("unequal-n", groups, "use", lambda f: f"{show(f.n)} observations", remedy, "n")


def _check_measures(fits: Sequence[Fit]) -> list[Finding]:
    remedy = (
        "R² is ranked only against R², and a log-likelihood only against another, since each leaves out or "
        "adds constants of its own. Give every fit the same way; RSS and residual standard error mix freely."
    )
    groups = _groups(fits, lambda fit: fit.basis)
    return _mismatch("mixed-measures", groups, "give", lambda f: f.basis.value, remedy, "measure")


def _check_weights(fits: Sequence[Fit]) -> list[Finding]:
    def described(fit: Fit) -> str:
        return {"": "no weights", "?": "weights"}.get(fit.weights or "", f"the weights {fit.weights}")

    known = [fit for fit in fits if fit.weights is not None]
    if any(fit.weights == "" for fit in known):
        groups = _groups(known, lambda fit: bool(fit.weights))
    else:
        named = [fit for fit in known if fit.weights != "?"]
        groups = _groups(named, lambda fit: response_key(fit.weights or "").replace("²", "^2"))
    remedy = "Weights change the scale of RSS. Refit every model with the same weights, or with none."
    findings = _mismatch("different-weights", groups, "use", described, remedy, "value")
    if weighted := [fit for fit in known if fit.weights and not fit.from_data]:
        problem = f"Weights were used in {listed(fit.name for fit in weighted)}."
        remedy = "Only fits with the very same weights can be ranked."
        if weighted[0].basis is not Basis.LIKELIHOOD:
            remedy += " A weighted RSS gives BIC differences, but no full BIC."
        findings.append(Finding("weighted", Severity.CAUTION, problem, remedy))
    return findings


def _groups(fits: Sequence[Fit], key: Callable[[Fit], Hashable]) -> list[list[Fit]]:
    groups: dict[Hashable, list[Fit]] = {}
    for fit in fits:
        groups.setdefault(key(fit), []).append(fit)
    return list(groups.values())


def _mismatch(
    code: str, groups: list[list[Fit]], verb: str, what: Callable[[Fit], str], remedy: str, field: str
) -> list[Finding]:
    if len(groups) < 2:
        return []
    first, *others = (
        f"{listed((fit.name for fit in group), 3)} {verb}{'s' * (len(group) == 1)} {what(group[0])}"
        for group in groups
    )
    beside = tuple((fit.id, field) for group in groups for fit in group)
    return [Finding(code, Severity.BLOCKER, f"{first}, but {listed(others, 4)}.", remedy, beside)]


def _uncapitalized(sentence: str) -> str:
    return sentence[0].lower() + sentence[1:]
