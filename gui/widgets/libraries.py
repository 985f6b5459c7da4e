"""Loads Qt and pyqtgraph, without three things that they do by default and that slow the start.

Other modules take pyqtgraph from here, so that this comes first.
"""

import builtins
import sys
from types import ModuleType

from PySide6 import QtCore, QtGui, QtWidgets

# PySide reads the source of each module that is imported after it, for the sake of its `__feature__` option.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

# The slowest parts of pyqtgraph that the program does not use. They are left empty.
_UNUSED = (
    *("imageview", "multiprocess"),
    *("graphicsItems.ColorBarItem", "graphicsItems.GradientEditorItem", "graphicsItems.HistogramLUTItem"),
    *("graphicsItems.ImageItem", "graphicsItems.ROI"),
    *("widgets.ColorMapWidget", "widgets.DataFilterWidget", "widgets.ScatterPlotWidget"),
    *("widgets.DataTreeWidget", "widgets.DiffTreeWidget", "widgets.TableWidget"),
    *("widgets.GradientWidget", "widgets.HistogramLUTWidget"),
)
for _name in _UNUSED:
    sys.modules.setdefault(f"pyqtgraph.{_name}", ModuleType(_name))

# PySide builds a class when it is first asked for. pyqtgraph asks for every name in `dir()`, to fill its own
# copies of these modules. So it is given the modules themselves, and meanwhile `dir()` lists nothing.
_LISTINGS = {module: vars(module).get("__dir__") for module in (QtCore, QtGui, QtWidgets)}
for _module in _LISTINGS:
    sys.modules.setdefault(_module.__name__.replace("PySide6", "pyqtgraph.Qt"), _module)
    vars(_module)["__dir__"] = list

import pyqtgraph as pg  # noqa: E402
from pyqtgraph.util.garbage_collector import GarbageCollector  # noqa: E402

for _module, _listing in _LISTINGS.items():
    vars(_module)["__dir__"] = _listing or vars(_module).keys

__all__ = ["GarbageCollector", "pg"]
