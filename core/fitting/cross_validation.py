"""How well each model predicts rows that it was not fitted to."""

import math

import numpy as np

from core.base.record import Value
from core.fitting.folds import assign_folds
from core.fitting.from_data import DataFits
from core.fitting.linear.variables import length
from core.fitting.protocols import Unpredictable
from core.formula.cells import Cells, Floats
from core.formula.formula import trials_in
from core.worksheet.inputs import Folds


class Validation(Value):
    mse: float | None  # The mean loss of an observation: its squared error, or else its −2ℓ.
    standard_error: float | None  # From the spread of the folds' means.
    reason: str = ""  # A sentence, if the error is undefined.


def k_fold(data: DataFits, folds: Folds) -> dict[int, Validation]:
    """Each candidate's error by its id, all on the same folds. Raises InputError for impossible folds."""
    if not data.models:
        return {}
    assigned = assign_folds(folds, data.table, data.rows)
    if folds.leaves_out_each_row:
        folds = Folds(None)  # With a fold for each row, the scheme and the seed make no difference.
    # Leaving out each row can take many seconds, so an edit must not repeat it for the other candidates.
    kept = {bench.sample: bench.validations for bench in data.benches}
    results = {model: kept[model.sample].get((model.specification, folds)) for model in data.models.values()}
    new = [model for model, result in results.items() if result is None]
    for fitter, models in data.by_fitter(new):
        for model, losses in zip(models, fitter.held_out_losses(models, assigned), strict=True):
            if isinstance(losses, Unpredictable):
                result = Validation(None, None, losses.reason)
            else:
                sizes = np.bincount(assigned, trials_in(model.specification.response, Cells(data.rows)))
                result = pooled(losses, sizes.astype(float))
            results[model] = kept[model.sample].keep((model.specification, folds), result)
    return {id: results[model] for id, model in data.models.items()}


def pooled(losses: Floats, sizes: Floats) -> Validation:
    """The mean loss of a row, from each fold's total loss and its number of rows."""
    with np.errstate(all="ignore"):
        means = losses / sizes
        mse = float(means @ (sizes / sizes.sum()))
        error = length(means - means.mean()) / math.sqrt(len(means) * (len(means) - 1))
    if not math.isfinite(mse + error):
        return Validation(None, None, "The errors on held-out rows are too large to square.")
    return Validation(mse, error)
