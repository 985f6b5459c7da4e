"""Solves a generated exercise as a student would, with `math` and from what the student sees."""

import re
from dataclasses import dataclass
from math import exp, log

from core.worksheet.saved import Question


@dataclass(frozen=True)
class Seen:
    n: int
    p: int
    rss: float
    tss: float | None = None


def _as_rss(candidate):
    """A mixture's ℓ, or its reversed BIC, as the p and the RSS that give the same two terms."""
    n, k, figure = int(candidate.n), int(candidate.count), float(candidate.value)
    deviance = -figure - k * log(n) if candidate.measure == "bic" else -2 * figure
    return Seen(n, k - 1, exp(deviance / n))


def seen_in(sheet):
    if sheet.candidates[0].measure.is_likelihood:
        return list(map(_as_rss, sheet.candidates))
    if printout := sheet.exercise.printout:
        models = []
        for text in printout.split("Call:")[1:]:
            s, freedom = re.search(r"standard error: (\S+) on (\d+)", text).groups()
            p = int(re.search(r"on (\d+) and", text)[1]) + 1
            models.append(Seen(int(freedom) + p, p, float(s) ** 2 * int(freedom)))
        return models
    tss = re.search(r"TSS, is (\S+)\. ", sheet.exercise.statement)
    return [Seen(int(c.n), int(c.count), float(c.value), tss and float(tss[1])) for c in sheet.candidates]


def right_answers(sheet, digits=None, carries_on=False):
    """All but the conclusion, in order, with the decimals asked for or else to `digits` significant ones.

    A student who `carries_on` uses their own rounded answers in what follows.
    """
    models, answers = seen_in(sheet), {}
    pair = dict(zip(("first", "second"), models, strict=False))

    def write(question, value, places=2):
        nudged = value * (1 + 1e-12)  # A student rounds a final 5 upwards.
        answers[Question(question)] = text = f"{nudged:.{digits}g}" if digits else f"{nudged:.{places}f}"
        return float(text) if carries_on else value

    def choose(question, score):
        answers[question] = min(pair, key=lambda place: score(pair[place]))

    if sheet.exercise.reads_printout:
        for place, model in pair.items():
            answers |= {Question(f"p_{place}"): str(model.p), Question(f"n_{place}"): str(model.n)}
    answers[Question.COMPARABLE] = "yes"
    answers |= {Question(f"k_{place}"): str(model.p + 1) for place, model in pair.items()}
    simpler, larger = sorted(pair.values(), key=lambda model: model.p)
    n, added = larger.n, larger.p - simpler.p
    answers[Question.DELTA_K] = str(added)
    rss = {model: model.rss for model in models}
    if sheet.exercise.reads_printout:
        rss = {model: write(f"rss_{place}", model.rss) for place, model in pair.items()}
    fit = write("fit_term", n * log(rss[larger] / rss[simpler]))
    write("total", fit + write("penalty", added * log(n)))
    choose(Question.LOWER, _bic)
    if other_n := sheet.exercise.what_if_n:
        choose(Question.WHAT_IF, lambda model: other_n * log(model.rss) + model.p * log(other_n))
    if len(models) > 2:
        answers[Question.RANKING] = " ".join(str(models.index(model)) for model in sorted(models, key=_bic))
    if larger.tss:
        variance = write("variance", larger.rss / (n - larger.p), 3)
        for place, model in pair.items():
            write(f"cp_{place}", model.rss / variance + 2 * model.p - n)
        choose(Question.CP_FAVORS, lambda model: model.rss / variance + 2 * model.p)
        for place, model in pair.items():
            write(f"adjusted_{place}", 1 - model.rss / (n - model.p) / (model.tss / (n - 1)), 3)
        choose(Question.ADJUSTED_FAVORS, lambda model: model.rss / (n - model.p))
    return answers


def _bic(model):
    return model.n * log(model.rss) + model.p * log(model.n)
