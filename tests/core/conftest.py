import csv

import numpy as np
import pytest

from core.fitting.from_data import fit_to_data
from core.tables.table import Column, ColumnKind, Table
from core.worksheet.candidates import FormulaCandidate
from core.worksheet.error_model import Weights
from tests.paths import ROOT

DATA = ROOT / "tests" / "data"


def _column(name, cells, kind=None):
    """Strings are texts, None is missing, and a mix makes a column of numbers with stray cells."""
    if isinstance(cells, np.ndarray):
        return Column(name, kind or ColumnKind.NUMBER, cells.astype(float))
    texts = sorted({cell for cell in cells if isinstance(cell, str)})
    numbers = np.array([None if isinstance(cell, str) else cell for cell in cells], float)
    codes = np.array([texts.index(cell) if cell in texts else -1 for cell in cells], np.int32)
    if texts and np.isnan(numbers).all():
        return Column(name, kind or ColumnKind.TEXT, None, codes, tuple(texts))
    return Column(name, kind or ColumnKind.NUMBER, numbers, codes if texts else None, tuple(texts))


def _table(left_out=(), kinds=None, **columns):
    made = tuple(_column(name, cells, (kinds or {}).get(name)) for name, cells in columns.items())
    return Table(made, len(next(iter(columns.values()))), left_out)


def _columns_in(name):
    header, *rows = csv.reader((DATA / name).read_text("utf-8").splitlines())
    cells = [[None if c == "NA" else c if c.isalpha() else float(c) for c in row] for row in rows]
    return dict(zip(header, map(list, zip(*cells, strict=True)), strict=True))


@pytest.fixture
def table():
    return _table


@pytest.fixture
def twelve():
    """Makes a table of twelve rows, with any columns added or replaced. Zinc has gaps, and g is text."""
    return lambda **changes: _table(**_columns_in("twelve.csv") | changes)


@pytest.fixture
def longley():
    """Longley's (1967) employment data, from NIST's Statistical Reference Datasets. Public domain."""
    return _table(**_columns_in("Longley.csv"))


@pytest.fixture
def fit():
    """Fits formulas as candidates 0, 1 and so on."""

    def run(table, *formulas, weights=None, family=None, **options):
        candidates = [FormulaCandidate(id, formula=text, family=family) for id, text in enumerate(formulas)]
        return fit_to_data(
            table, candidates, Weights(weights) if isinstance(weights, str) else weights, **options
        )

    return run
