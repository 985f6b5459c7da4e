"""From a CSV of 20 columns to four BICs, whole process against R's data.table::fread with lm.

uv run tests/benchmarks/large_table.py
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from statistics import median

from measuring import PROGRAM, formula, timed_process

FORMULAS = [formula(predictors) for predictors in (5, 10, 15, 19)]
R = (
    "a <- commandArgs(TRUE); d <- data.table::fread(a[1]); "
    "for (f in a[-1]) cat(format(BIC(lm(as.formula(f), d)), digits = 15), '')"
)
# Another process writes the table, since a child starts out counting its parent's memory as its own.
WRITE = "import sys, pathlib, measuring; measuring.write_table(pathlib.Path(sys.argv[1]), int(sys.argv[2]))"


def main(path):
    for rows in (1_000, 250_000, 500_000, 1_000_000):
        timed_process(
            [
                sys.executable,
                "-c",
                f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r}); {WRITE}",
                path,
                str(rows),
            ]
        )
        ours = [*PROGRAM, "compare", "--json", "--data", path, *(f"--formula={each}" for each in FORMULAS)]
        runs = [(timed_process(ours), timed_process(["Rscript", "-e", R, path, *FORMULAS])) for _ in range(5)]
        (_, our_peak, output), (_, their_peak, printed) = runs[-1]
        for model, theirs in zip(json.loads(output)["models"], printed.split(), strict=True):
            assert math.isclose(model["bic"], float(theirs), rel_tol=1e-10)
        our_time, their_time = (median(run[i][0] for run in runs) for i in range(2))
        print(
            f"{rows:>9,} rows: {our_time:.2f} s and {our_peak:.0f} MB; "
            f"R {their_time:.2f} s and {their_peak:.0f} MB; "
            f"{their_time / our_time:.1f} times as fast"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(str(Path(scratch, "table.csv")))
