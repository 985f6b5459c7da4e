"""What a fit's command, its title or its name shows of how it was fitted."""

import re

from core.printouts.commands import NAME, RCall, response_of, split_outside_brackets
from core.worksheet.candidates import PrintedFamily
from core.worksheet.family import Family
from core.worksheet.reported import BicForm, Fitted, LikelihoodType, ModelKind

# Each link under its name here, with the ways in which programs write it.
_LINKS = {
    "complementary log-log": r"cloglog|complementary",
    "logit": r"logi(?:t|stic)",
    "probit": r"probit",
    "cauchit": r"cauch",
    "identity": r"identity",
    "square root": r"sqrt",
    "log": r"\blog\b(?![- ][lc])",
}
_FAMILIES = {
    Family.NEGATIVE_BINOMIAL: r"neg\w*\W{0,2}binomial",
    Family.BINOMIAL: r"binomial|bernoulli|logi(?:t|stic)|probit|complementary",
    Family.POISSON: r"poisson",
}
_OTHER_FAMILIES = r"quasi|gaussian|gamma"  # As in gaussian(link = "logit"), which is no logistic fit.

_REML_BY_DEFAULT = ("lmer", "lme", "gls")
ASKS_FOR_ML = r"REML ?= ?F|\bML\b|fit by maximum likelihood"
_IS_REML = r"REML ?= ?T|fit by REML|\(REML\)|(?i:\bres(?:tricted)? log.?lik|\bREML log)"
_DISCRETE_FITS = ("glm.nb", "glmer.nb", "polr", "multinom", "zeroinfl", "hurdle", "poLCA")
_DISCRETE_NAMES = r"(?:-mle-|[\"'] ?)(?:pois|n?binom|geom|negative binomial)"
_MAY_BE_EITHER = ("flexmix", "gam", "bam", "glm", "glmer", "glmmTMB")  # Their family tells.
_ORDERS = r"\(\s*\w+\s*,\s*(\d+)\s*,[^()]*\)"  # (p, d, q), whose d is the number of differences.
_FITS_OF_VALUES = (ModelKind.TIME_SERIES, ModelKind.MIXTURE, ModelKind.DISTRIBUTION)
_NO_DIFFERENCING = "no differencing"
# R's own words, when it prints a table of fits that it knows to be unlike.
WARNINGS = re.compile(
    r"models are not all fitted to the same number of observations|REML comparisons are not meaningful"
    r"|fitted objects? with different fixed effects|some models are based on a different set of observed \w+"
)


def family_named(words: str) -> Family | None:
    """The binomial or count family that a title or an argument names. None for another, with any link."""
    if re.search(_OTHER_FAMILIES, words, re.IGNORECASE):
        return None
    return next((family for family, name in _FAMILIES.items() if re.search(name, words, re.IGNORECASE)), None)


def link_named(words: str) -> str:
    """The link that some words name; empty if they name none."""
    return next((link for link, name in _LINKS.items() if re.search(name, words, re.IGNORECASE)), "")


def family_in_title(title: str) -> PrintedFamily | None:
    """As in “Probit regression”. A title that names no link means the usual one."""
    family = family_named(title)
    return PrintedFamily(family, link_named(title) or family.usual_link) if family else None


def fitted_by(call: RCall, title: str = "", is_refitted: bool = False) -> Fitted:
    """`title` is any text that describes the fit. `is_refitted` says that the table refits it by ML."""
    by_command = (kind for kind in ModelKind if call.function in kind.rule.commands.split())
    by_title = (kind for kind in ModelKind if kind.rule.titles and re.search(kind.rule.titles, title, re.I))
    kind = next(by_command, None) or next(by_title, None)
    options = " ".join([*(f"{name}={value}" for name, value in call.arguments.items()), title])
    by_default = call.function in _REML_BY_DEFAULT and not re.search(ASKS_FOR_ML, options)
    if (by_default or re.search(_IS_REML, options)) and not is_refitted:
        return Fitted(ModelKind.MIXED, LikelihoodType.REML, _fixed_effects(call))
    if call.function == "ets" or re.search(r"\bETS\b", title, re.IGNORECASE):
        return Fitted(kind, LikelihoodType.ETS)
    if call.function in ("coxph", "cph") or (kind is ModelKind.SURVIVAL and not call.function):
        return Fitted(kind, LikelihoodType.PARTIAL)
    form = BicForm.NEGATED if "Best BIC values" in title else None  # The title of mclust's own table.
    return Fitted(kind, _likelihood(call, kind, title), "", _differencing(call, kind, title), form)


def explained_by(call: RCall, kind: ModelKind | None) -> str:
    """The response of a formula, or else the values that the command is given first."""
    if kind is ModelKind.STRUCTURAL:
        return _observed_variables(call.formula)
    if call.formula or kind not in _FITS_OF_VALUES:
        return response_of(call.formula or call.updated_formula)
    named = (call.arguments.get(name, "") for name in ("x", "y", "endog", "data"))
    values = next(filter(None, (*named, *call.unnamed)), "")
    transform = call.arguments.get("lambda", "NULL")
    return values if transform == "NULL" else f"{values}, transformed with λ = {transform}"


def _observed_variables(model: str) -> str:
    """Those of a lavaan model, if the paste shows all of its text. A name before * is only a label."""
    if len(model) < 2 or model[0] != model[-1] or ":=" in model:
        return ""
    names = set(re.findall(rf"({NAME})(?![\w.]| ?[*(])", model.replace("\\n", " ")))
    return ", ".join(sorted(names - set(re.findall(rf"({NAME}) ?=~", model))))


def _likelihood(call: RCall, kind: ModelKind | None, title: str) -> LikelihoodType | None:
    others = " ".join([call.arguments.get(name, "") for name in ("family", "distr", "densfun")])
    others += " ".join(argument for argument in call.unnamed[1:] if "~" not in argument)
    if kind is ModelKind.DISTRIBUTION:
        is_discrete = bool(re.search(_DISCRETE_NAMES, f"{others} {title}", re.IGNORECASE))
    elif call.function in _MAY_BE_EITHER:
        is_discrete = bool(family_named(others) or re.search(r"nbinom|\bnb\(", others))
        if not is_discrete and not re.search(r"gaussian|Gamma", others):
            return None
    elif kind and call.function:
        is_discrete = call.function in _DISCRETE_FITS
    else:
        return LikelihoodType.DENSITY if "fit by maximum" in title and "General" not in title else None
    return LikelihoodType.PROBABILITY if is_discrete else LikelihoodType.DENSITY


def _differencing(call: RCall, kind: ModelKind | None, title: str) -> str:
    if kind is not ModelKind.TIME_SERIES:
        return _NO_DIFFERENCING if call.function and kind else ""
    if printed := re.search(rf"ARIMAX? ?{_ORDERS} ?x?(?:{_ORDERS})?", title, re.IGNORECASE):
        plain, seasonal = printed[1], printed[2] or "0"
    elif call.function in ("", "auto.arima") or not call.complete:
        return ""
    else:
        by_position = [*call.unnamed[0 if {"x", "y", "endog"} & call.arguments.keys() else 1 :], "", ""]
        order = call.arguments.get("order") or by_position.pop(0)
        season = call.arguments.get("seasonal") or call.arguments.get("seasonal_order") or by_position[0]
        found = [re.search(_ORDERS, text.replace("L", "") or "(0, 0, 0)") for text in (order, season)]
        if not (found[0] and found[1]):
            return ""
        plain, seasonal = found[0][1], found[1][1]
    if plain == seasonal == "0":
        return _NO_DIFFERENCING
    return f"differencing of order {plain}" + ("" if seasonal == "0" else f", and seasonal order {seasonal}")


def _fixed_effects(call: RCall) -> str:
    """Its terms without a bar, in a fixed order. Empty if the formula is not shown."""
    right = (call.formula or call.updated_formula).partition("~")[2]
    signed = split_outside_brackets(right.replace(" ", "").replace("-", "+-"), "+")
    terms = {term for term in signed if "|" not in term} - {".", "1"}
    return (" + ".join(sorted(terms, key=lambda term: (term < "0", term))) or "1") if right else ""
