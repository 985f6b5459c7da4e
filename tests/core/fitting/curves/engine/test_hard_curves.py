"""Curves with many local minima, many groups or many rows, on seeded simulations."""

import numpy as np
import pytest

from core.fitting.curves.engine.solver import fit_curve
from core.formula.tree import evaluate
from tests.core.fitting.curves.engine.equations import problem_of
from tests.core.fitting.curves.engine.simulated import (
    catalogue_problem,
    fit_entry,
    scipy_rss,
    simulate,
)

TYPED = [
    ("A*exp(-k*x)*sin(w*x+f)+B", "A=3 k=0.2 w=4 f=1 B=1", np.linspace(0, 10, 80)),
    ("A*sin(2*pi*(x-f)/T)+B", "A=3 f=1 T=7 B=1", np.linspace(2000, 2050, 100)),
    ("A*exp(-E/(8.314*x))", "A=1e9 E=6e4", np.linspace(290, 350, 10)),
    ("V*x^h/(K+x^h)", "V=5 h=2 K=1e-16", np.geomspace(1e-10, 1e-6, 14)),
    ("B+(T-B)/(1+10^((L-x)*h))", "B=5 T=100 L=-7 h=1.2", np.linspace(-10, -3, 16)),
    ("a+(b-a)/(1+exp(H/8.314*(1/x-1/T)))", "a=1 b=5 H=3e5 T=330", np.linspace(280, 380, 40)),
    ("K*N*exp(r*x)/(K+N*(exp(r*x)-1))", "K=1e9 N=1e6 r=0.6", np.linspace(0, 24, 25)),
    ("A/(1+((x-m)/w)^2)+C/(1+((x-n)/v)^2)", "A=5 m=40 w=2 C=3 n=55 v=4", np.linspace(0, 100, 100)),
    ("a+b*x+c*pmax(x-u,0)+d*pmax(x-v,0)", "a=1 b=1 c=-2 u=3 d=3 v=7", np.linspace(0, 10, 40)),
    ("a+b*(x>c)", "a=1 b=2 c=5", np.linspace(0, 10, 40)),
    ("(a+b*x+c*x^2)/(1+d*x+e*x^2)", "a=1 b=-0.1 c=0.003 d=-0.002 e=2e-5", np.linspace(10, 370, 60)),
]


@pytest.mark.parametrize("text, values, x", TYPED, ids=[case[0] for case in TYPED])
def test_a_typed_curve_is_never_worse_than_scipy_from_the_truth(text, values, x):
    true = {name: float(value) for name, value in (pair.split("=") for pair in values.split())}
    y = evaluate(problem_of(text, x, x=x).tree, {"x": x}, true)
    problem = problem_of(text, y + np.random.default_rng(3).normal(size=len(x)) * y.std() * 0.05, x=x)
    fit = fit_curve(problem)
    assert fit.rss <= scipy_rss(problem, true) * (1 + 1e-7)
    assert fit.p == len(true)


@pytest.mark.parametrize("levels", [2, 15])
def test_groups_that_share_nothing_fit_as_they_do_apart(levels):
    samples = [simulate("dose-response-4", seed)[:2] for seed in range(levels)]
    x, y = np.concatenate(samples, axis=1)
    g = np.repeat(np.arange(levels), [len(sample[0]) for sample in samples])
    fit = fit_curve(problem_of("B[g]+(A[g]-B[g])/(1+(x/C[g])^h[g]), C>0, h>0", y, x=x, g=g))
    assert fit.rss == pytest.approx(sum(fit_entry("dose-response-4", *s).rss for s in samples), rel=1e-6)
    assert fit.counts == dict.fromkeys("BACh", levels)


@pytest.mark.parametrize("shared, own", [(2, 0.2), (0.2, 2)])
def test_either_phase_of_a_decay_can_be_the_shared_one(shared, own):
    random = np.random.default_rng(4)
    x, g = np.tile(np.linspace(0, 10, 20), 12), np.repeat(np.arange(12), 20)
    y = 5 * np.exp(-shared * x) + 3 * np.exp(-own * random.uniform(0.5, 2, 12)[g] * x)
    y += random.normal(size=len(x)) * 0.01
    fit = fit_curve(problem_of("A[g]*exp(-k*x)+B[g]*exp(-r[g]*x), k>0, r>0", y, x=x, g=g))
    assert next(e.value for e in fit.estimates if e.name == "k") == pytest.approx(shared, rel=0.05)


def test_a_large_table_is_finished_on_all_its_rows():
    random = np.random.default_rng(5)
    x = 10 ** random.uniform(-2, 2, 20_000)
    problem = catalogue_problem(
        "dose-response-4", x, 1 + 9 / (1 + (x / 2) ** 1.3) + random.normal(size=len(x))
    )
    assert fit_curve(problem).rss == pytest.approx(
        scipy_rss(problem, {"Bottom": 10, "Top": 1, "EC50": 2, "Hill": 1.3}), rel=1e-8
    )


@pytest.mark.parametrize("frequency", [0.3, 23.0, 140.0])
def test_a_wave_is_found_in_a_table_too_long_to_screen_whole(frequency):
    x = np.linspace(0, 100, 10_000)
    y = np.sin(frequency * x + 1) + np.random.default_rng(6).normal(size=len(x)) * 0.3
    fit = fit_curve(problem_of("A*sin(w*x+f), w>0", y, x=x))
    assert fit.estimates[1].value == pytest.approx(frequency, abs=1e-3)


@pytest.mark.parametrize("seed", [0, 3])
def test_four_overlapping_peaks_are_never_worse_than_scipy_from_the_truth(seed):
    random, x = np.random.default_rng(seed), np.linspace(0, 100, 120)
    ranges = {"A": (1, 5), "m": (5, 95), "w": (1, 5)}
    true = {f"{name}{i}": random.uniform(*ends) for i in range(4) for name, ends in ranges.items()}
    text = "+".join(f"A{i}*exp(-0.5*((x-m{i})/w{i})^2)" for i in range(4))
    y = evaluate(problem_of(text, x, x=x).tree, {"x": x}, true) + 0.15 * random.normal(size=len(x))
    problem = problem_of(text, y, x=x)
    assert fit_curve(problem).rss <= scipy_rss(problem, true) * (1 + 1e-7)


def test_a_curve_that_is_defined_for_few_values_is_still_fitted():
    x = np.linspace(0, 10, 20)
    problem = problem_of("A*x+sqrt(a-7.3)+sqrt(7.4-a)", 2 * x + 0.4 + np.resize([0.1, -0.1], 20), x=x)
    (line_rss,) = np.polyfit(x, problem.y, 1, full=True)[
        1
    ]  # Its intercept, 0.41, is within the curve's reach.
    assert fit_curve(problem).rss == pytest.approx(line_rss)
