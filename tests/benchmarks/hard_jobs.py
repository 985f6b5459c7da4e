"""Lab-size jobs with much to work out, each as a whole process, in units of R's time for the first.

R fits and profiles the first job well by well, with nls and confint. A number as argument is the seed.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import PROGRAM, timed_process

IN_R = (
    "d <- read.csv(commandArgs(TRUE)[1]); for (w in split(d, d$g)) "
    "try(suppressMessages(confint(nls(y ~ SSlogis(x, A, m, s), w))), silent = TRUE)"
)
LOGISTIC = "y ~ A{0} / (1 + exp(-k{0} * (x - m{0}))), k > 0"
GOMPERTZ = "y ~ A * exp(-exp(-k * (x - m))), k > 0"
RICHARDS = "y ~ A / (1 + v * exp(-k * (x - m)))^(1 / v), k > 0, v > 0"
DOSES = "y ~ Bottom + (Top{0} - Bottom) / (1 + (x / EC50{0})^Hill), EC50 > 0, Hill > 0"


def curves(*equations):
    return [f"--curve={each}" for each in equations]


def wells(random):
    g, x = np.repeat(np.arange(96), 25), np.tile(np.arange(25.0), 96)
    top, rate, middle = (random.uniform(*span, 96)[g] for span in ((0.8, 1.5), (0.4, 0.9), (7, 14)))
    y = top / (1 + np.exp(-rate * (x - middle))) + random.normal(0, 0.02, len(x))
    return (x, g, y), curves(LOGISTIC.format("[g]"), LOGISTIC.format(""))


def many_levels(random):
    g, x = random.integers(200, size=6000), random.normal(size=6000)
    y = random.logistic(size=6000) < x + random.normal(0, 0.7, 200)[g]
    return (x, g, y * 1), ["--formula=y ~ x + g", "--formula=y ~ x"]


def counts(random):
    g, x = random.integers(4, size=3000), random.normal(size=3000)
    y = random.poisson(random.gamma(2, np.exp(1 + x / 2 + g / 5) / 2))
    return (x, g, y), [
        "--family=negative-binomial",
        "--formula=y ~ x + g",
        "--formula=y ~ x",
        "--formula=y ~ x * g",
    ]


def richards(random):
    x = np.repeat(np.linspace(0, 30, 40), 4)
    y = 10 / (1 + 0.4 * np.exp(-0.3 * (x - 12))) ** 2.5 + random.normal(0, 0.6, len(x))
    return (x, np.zeros(len(x), int), y), curves(RICHARDS, LOGISTIC.format(""))


def compounds(random):
    g, x = np.repeat(np.arange(20), 16), np.tile(np.repeat(np.geomspace(0.01, 30, 8), 2), 20)
    top, half = random.uniform(80, 110, 20)[g], 10 ** random.uniform(-1, 1.5, 20)[g]
    y = 5 + (top - 5) / (1 + (x / half) ** 1.1) + random.normal(0, 4, len(x))
    return (x, g, y), curves(DOSES.format("[g]"), DOSES.format(""))


def no_plateau(random):
    x = np.arange(10.0)
    y = 2 * np.exp(0.33 * x) * (1 + random.normal(0, 0.03, 10)) + x**3 / 200
    return (x, np.zeros(10, int), y), curves(LOGISTIC.format(""), GOMPERTZ)


JOBS = {
    "A logistic growth curve for each of 96 wells": wells,
    "A logistic regression with a factor of 200 levels": many_levels,
    "A report with the criteria, for negative binomial fits of 3,000 rows": counts,
    "Richards growth on 160 rows": richards,
    "Dose–response, with two parameters for each of 20 groups": compounds,
    "Logistic and Gompertz growth that never levels off": no_plateau,
}


def command_for(job, folder, seed):
    """Writes the job's table, and gives the arguments to time."""
    (x, g, y), options = job(np.random.default_rng(seed))
    table, sheet = folder / f"{job.__name__}.csv", folder / "counts.bicsheet"
    table.write_text(
        "x,g,y\n" + "".join(f"{a:.6g},g{b:03},{c:.6g}\n" for a, b, c in zip(x, g, y, strict=True))
    )
    if job is not counts:
        return ["compare", "--data", table, *options, "--coefficients"]
    timed_process([*PROGRAM, "compare", "--data", table, *options, "--save", sheet])
    return ["report", sheet, "--criteria", "--output", folder / "counts.pdf"]


def least_seconds(command):
    return min(timed_process(command).seconds for _ in range(3))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seed = int(sys.argv[1]) if len(sys.argv) > 1 else 1
        commands = {name: command_for(job, Path(scratch), seed) for name, job in JOBS.items()}
        unit = least_seconds(["Rscript", "-e", IN_R, Path(scratch, "wells.csv")])
        print(f"One unit is {unit:.2f} s.")
        for name, arguments in commands.items():
            seconds = least_seconds([*PROGRAM, *arguments])
            print(f"{name}: {seconds:.2f} s, {seconds / unit:.2f} units", flush=True)
