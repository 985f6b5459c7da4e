import numpy as np
import pytest

from core.files.data import read_data
from core.fitting.curves.catalogue import usual_rivals
from core.fitting.curves.catalogue_entry import curve_for_table, write_curve
from core.fitting.curves.specification import example_shape, tree_in_x, usable_curve
from core.formula.tree import parameters_in
from core.tables.table import Layout
from tests.core.fitting.curves.engine.simulated import ENTRIES
from tests.core.fitting.curves.sheets import ENZYME

X = np.array([0.1, 0.1, 0.3, 0.5, 1.5])


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_each_entry_explains_its_parameters_and_can_be_drawn(entry):
    assert parameters_in(tree_in_x(entry.equation)) == {parameter.name for parameter in entry.parameters}
    assert 1 < np.ptp(example_shape(entry)) < 100


def test_an_equation_is_written_with_the_users_columns():
    written = write_curve(ENTRIES["michaelis-menten"], "rate", "`Km x`", X, ["rate", "Km x"])
    assert written == "rate ~ Vmax * `Km x` / (Km + `Km x`), Km > 0"


def test_a_parameter_that_is_also_a_column_is_renamed():
    written = write_curve(ENTRIES["decay"], "Y0", "k", X, ["Y0", "k", "k_"])
    assert written == "Y0 ~ Y0_ * exp(-k__ * k), k__ > 0"


@pytest.mark.parametrize(
    "key, name, bounds", [("peak", "Width", (0.1, np.inf)), ("broken-line", "Corner", (0.1, 1.5))]
)
def test_bounds_that_depend_on_x_skip_its_empty_cells(key, name, bounds):
    table = read_data("t,y\n0.1,1\n0.1,2\n,3\n0.3,4\n0.5,5\n1.5,6\n", Layout()).table
    curve = usable_curve(curve_for_table(ENTRIES[key], table, "y", "t"), table)
    assert [(p.lower, p.upper) for p in curve.parameters if p.name == name] == [pytest.approx(bounds)]


def test_rivals_are_the_rest_of_the_family():
    assert [entry.key for entry in usual_rivals(ENTRIES["decay"])] == ["decay-to-plateau", "two-phase-decay"]


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_each_entry_is_recognized_once_it_is_written(entry):
    table = read_data("A,k,my dose\n1,2,3\n2,3,4\n4,5,7\n", Layout()).table
    curve = usable_curve(curve_for_table(entry, table, "A", "my dose"), table)
    assert (curve.recognized.entry, curve.recognized.predictor.name) == (entry, "my dose")
    assert set(curve.recognized.meanings) == {parameter.name for parameter in curve.parameters}
    assert not curve.cautions


@pytest.mark.parametrize(
    "right, key",
    [
        ("(conc*top[state])/(conc+half), half>0", "michaelis-menten"),
        ("V / (1 + (K / conc)^n), K > 0, n = 1", "hill"),
        ("A * exp(-k * conc)", None),  # With a negative k it is no decay.
        ("V * conc / (V + conc), V > 0", None),
        ("V * conc / (K - conc), K > 0", None),
    ],
)
def test_recognition_goes_by_the_arithmetic(right, key):
    recognized = usable_curve(f"rate ~ {right}", read_data(ENZYME, Layout()).table).recognized
    assert (recognized and recognized.entry.key) == key
