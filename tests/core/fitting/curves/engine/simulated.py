"""Simulated lab data for the catalogue's curves."""

import numpy as np
from scipy.optimize import least_squares

from core.fitting.curves.catalogue import CATALOGUE
from core.fitting.curves.catalogue_entry import write_curve
from core.fitting.curves.engine.solver import fit_curve
from core.formula.tree import evaluate
from tests.core.fitting.curves.engine.equations import problem_of, tree_of

ENTRIES = {entry.key: entry for entry in CATALOGUE}


def simulate(key, seed):
    """x, y and the true parameters."""
    entry, random = ENTRIES[key], np.random.default_rng(seed)
    count = random.integers(7, 14)
    if entry.example_log_x:
        x = np.concatenate([[0], np.geomspace(*entry.example_x, count)])
    else:
        x = np.linspace(*entry.example_x, count)
    x = np.repeat(x, random.integers(1, 4))
    true = {p.name: p.example * np.exp(random.uniform(-0.3, 0.5)) for p in entry.parameters}
    y = evaluate(tree_of(entry.equation), {"x": x}, true)
    named = {p.word or p.name: true[p.name] for p in entry.parameters}
    return x, y + random.normal(size=len(x)) * y.std() * random.choice([0.02, 0.1, 0.3]), named


def catalogue_problem(key, x, y):
    return problem_of(write_curve(ENTRIES[key], "y", "x", x, ["x", "y"]), y, x=x)


def fit_entry(key, x, y):
    return fit_curve(catalogue_problem(key, x, y))


def scipy_rss(problem, true):
    """The RSS that scipy reaches from the true parameters."""
    names = [parameter.name for parameter in problem.parameters]
    start = np.array([true[name] for name in names], float)
    bounds = np.sort(
        [[p.lower, p.upper] / value for p, value in zip(problem.parameters, start, strict=True)]
    ).T

    def residuals(factors):
        curve = evaluate(problem.tree, problem.columns, dict(zip(names, factors * start, strict=True)))
        return (curve - problem.y) / problem.y.std()

    with np.errstate(all="ignore"):
        found = least_squares(residuals, np.clip(1.0, *bounds), bounds=bounds, max_nfev=60)
    return 2 * found.cost * problem.y.var()
