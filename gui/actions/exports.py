"""Ways for what is in view to leave the window: the clipboard, files and the printer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QGuiApplication, QPageLayout

from core.base.progress import check_cancel
from core.base.record import Value
from core.comparison.evaluation import checked
from core.plots.figure.choice import FigureChoice
from core.plots.plot import Plot
from gui.shared.messages import Banner
from gui.shared.projector import PlotPlace
from gui.state.commands import Commands
from gui.state.document import Document
from gui.widgets import dialogs
from gui.widgets.tables import copy_grid

if TYPE_CHECKING:
    from core.report.blocks import Block, Report

_PLOT_SIZE = (640, 400)
# A spreadsheet reads the numbers in a CSV file by its own language's rules, so the workbook comes first.
SPREADSHEETS = ("Spreadsheet (*.xlsx)", "CSV, for scripts (*.csv)")
_REPORTS = ("PDF (*.pdf)", "Web page (*.html)", "LaTeX (*.tex)", *SPREADSHEETS)


class InView(Value):
    """A tab's answer to `in_view()`. If it changes between refreshes, emit `Commands.view_changed`."""

    # Several become one picture. Those with nothing drawn are left out.
    plots: Sequence[Plot] = ()
    # Makes the tab's own part of the report. It runs off the GUI thread, so it must not touch a widget.
    section: Callable[[], Sequence[Block]] | None = None
    # Whether the report has the other criteria, even if the user has not asked for them in every report.
    criteria: bool = False
    # The work that the tab shows, if it is not the user's open worksheet.
    document: Document | None = None
    # What the full screen enlarges.
    place: PlotPlace | None = None


class Exports(QObject):
    """The modules that write reports load on first use, to keep the start quick."""

    done = Signal(str)

    def __init__(
        self,
        document: Document,
        commands: Commands,
        banner: Banner,
        in_view: Callable[[], InView],
        figure: Callable[[], FigureChoice | None],
    ) -> None:
        super().__init__(banner)
        self._open, self._commands, self._banner, self._in_view = document, commands, banner, in_view
        self._figure = figure
        commands.view_changed.connect(self.refresh)
        commands.export_report.triggered.connect(self._export)
        commands.print_report.triggered.connect(self._print)
        commands.copy_conclusion.triggered.connect(self._copy_conclusion)
        commands.copy_ranking.triggered.connect(self._copy_ranking)
        commands.copy_candidates.triggered.connect(self._copy_candidates)
        commands.copy_plot.triggered.connect(self._copy_plot)
        commands.save_plot.triggered.connect(self._save_plot)

    def refresh(self) -> None:
        commands, view = self._commands, self._document.view
        has_fits, has_section = bool(view.evaluation.fits), self._in_view().section is not None
        for action in (commands.export_report, commands.print_report):
            action.setEnabled(view.is_complete and (has_fits or has_section))
        commands.copy_candidates.setEnabled(view.is_complete and has_fits)
        for action in (commands.copy_conclusion, commands.copy_ranking):
            action.setEnabled(view.is_complete and view.evaluation.ranking is not None)
        for action in (commands.copy_plot, commands.save_plot):
            action.setEnabled(bool(self._plots()))
        commands.projector.setEnabled(self._in_view().place is not None)

    @property
    def _document(self) -> Document:
        return self._in_view().document or self._open

    def _plots(self) -> list[Plot]:
        return [plot for plot in self._in_view().plots if not plot.is_empty]

    @property
    def _name(self) -> str:
        return self._document.path.stem if self._document.path else "BIC comparison"

    def _deliver_report(self, label: str, deliver: Callable[[Report], None], confirmation: str) -> None:
        """Makes and delivers it in one job, since two short waits would add up with no progress showing."""
        from core.report.comparison import full_report

        evaluation, student = self._document.view.evaluation, self._document.work.progress.student
        in_view = self._in_view()
        figure = self._figure() if self._document is self._open else None
        with_criteria = in_view.criteria or self._commands.criteria_in_report.isChecked()

        def work() -> None:
            section = in_view.section() if in_view.section else ()
            report = full_report(checked(evaluation), student, with_criteria, section, figure)
            check_cancel()
            deliver(report)

        self._deliver(label, work, confirmation)

    def _deliver(self, label: str, act: Callable[[], None], confirmation: str) -> None:
        """Waits for `act`, which runs off the GUI thread, and confirms it if it went well."""

        def work() -> bool:
            act()
            return True

        if self._banner.attempt(label, work, writes=True):
            self.done.emit(confirmation)

    def _export(self) -> None:
        from core.files.reports import is_pdf, save_report
        from gui.actions.printing import save_pdf

        path = dialogs.file_to_save(self._banner, "Export the report", self._name, *_REPORTS)
        if path:
            save = save_pdf if is_pdf(path) else save_report
            self._deliver_report(f"Writing {path.name}", partial(save, path), "Exported")

    def _print(self) -> None:
        from PySide6.QtPrintSupport import QPrintDialog, QPrinter

        from gui.actions.printing import MARGINS, paint_pages

        printer = QPrinter()
        printer.setPageMargins(MARGINS, QPageLayout.Unit.Millimeter)
        if QPrintDialog(printer, self._banner.window()).exec():
            self._deliver_report("Printing", partial(paint_pages, printer), "Printed")

    def _copy_conclusion(self) -> None:
        from core.report.conclusion import conclusion

        QGuiApplication.clipboard().setText(conclusion(self._document.view.evaluation))
        self.done.emit("Copied")

    def _copy_ranking(self) -> None:
        from core.report.tables import journal_grid

        copy_grid(journal_grid(self._document.view.evaluation))
        self.done.emit("Copied")

    def _copy_candidates(self) -> None:
        from core.report.tables import candidates_grid

        copy_grid(candidates_grid(self._document.view.evaluation))
        self.done.emit("Copied")

    def _copy_plot(self) -> None:
        from gui.actions.printing import svg_image

        plots = self._plots()
        if image := self._banner.attempt("Drawing", lambda: svg_image(_as_svg(plots))):
            QGuiApplication.clipboard().setImage(image)
            self.done.emit("Copied")

    def _save_plot(self) -> None:
        from gui.actions.printing import save_picture

        plots = self._plots()
        path = dialogs.file_to_save(
            self._banner, "Save the plot", f"{self._name} plot", "PNG (*.png)", "SVG (*.svg)"
        )
        if path:
            self._deliver(f"Writing {path.name}", lambda: save_picture(path, _as_svg(plots)), "Exported")


def _as_svg(plots: list[Plot]) -> str:
    from core.plots.drawing import plots_as_svg

    return plots_as_svg(plots, *_PLOT_SIZE)
