"""Loads code on a thread before it is needed, so that the window does not stall for it later."""

from collections.abc import Callable
from functools import cache
from threading import Thread


@cache
def load_ahead(load: Callable[[], None]) -> None:
    """Starts one of the functions below on a thread. A second call with it does nothing."""
    Thread(target=load).start()


def load_tables() -> None:
    """What it takes to read a first table and draw it."""
    import numpy.ma  # noqa: F401 (np.unique needs it)

    import core.files.data
    import core.model_editing.adding
    import core.plots.figure.compose
    import core.printouts.reader  # noqa: F401


def load_tabs() -> None:
    """Most of what the other tabs need from `core`. None of it loads scipy or pandas."""
    load_tables()
    import core.criteria.words
    import core.report.tables
    import core.search.run
    import core.teaching.feedback
    import core.teaching.practice
    import core.worksheet.pasted_block  # noqa: F401


def load_fitting() -> None:
    """What a first curve needs, in order."""
    import core.fitting.curves.fitter  # noqa: F401, I001
    import scipy.special
    import scipy.optimize  # noqa: F401
