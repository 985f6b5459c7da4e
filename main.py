"""BIC Worksheet: starts the window or the command line. Qt loads only when it is needed."""

import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

# Installed, `core` and `gui` sit beside this file rather than at the top of site-packages.
sys.path.insert(0, str(Path(__file__).resolve().parent))

# Fits work on small blocks, where a threaded BLAS only gets in its own way: up to 100 times on busy cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from core.cli.run import run

if TYPE_CHECKING:
    from core.report.blocks import Report

_USUAL_THRESHOLDS = gc.get_threshold()


def main() -> int:
    gc.set_threshold(50_000)  # Most of a command's work is loading, which makes many objects and no garbage.
    status = run(sys.argv[1:], _open_window, _save_pdf)
    gc.freeze()  # Python would otherwise search everything that is loaded for garbage as it exits.
    return status


def _open_window(paths: list[Path]) -> int:
    gc.disable()  # The window collects on a timer, by the usual thresholds.
    gc.set_threshold(*_USUAL_THRESHOLDS)
    from gui.requirements import check_qt

    check_qt(needs_display=True)
    import gui.widgets.libraries  # noqa: F401 (what is imported after it loads sooner)
    from gui import application

    return application.run(paths)


def _save_pdf(path: Path, report: "Report") -> None:
    from gui.requirements import check_qt

    check_qt(needs_display=False)
    from gui.actions.printing import save_pdf

    save_pdf(path, report)


if __name__ == "__main__":
    sys.exit(main())
