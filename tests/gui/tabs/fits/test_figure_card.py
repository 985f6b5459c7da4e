"""The figure on the screen. The table is made up; the fits are from R 4.2.2's lm and predict."""

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton, QWidget
from pytest import approx

from core.plots.figure.choice import FigureChoice
from core.plots.plot import Ink
from core.worksheet.saved import SavedWork
from gui.state.commands import Commands
from gui.state.document import Document
from gui.tabs.fits.figure_card import FigureCard
from gui.widgets.theme import theme
from tests.data_sheets import fitted
from tests.drawings import colors_near, from_screen, panels_from_svg

X, Y = [1, 2, 4, 8] * 2, [2.1, 3.4, 5.2, 9.9, 4.0, 6.3, 11.1, 18.6]
EIGHT = "x\ty\tg\n" + "\n".join(f"{x}\t{y}\t{g}" for x, y, g in zip(X, Y, "aaaabbbb", strict=True))


class Shown:
    """A card by itself, which follows its document as a tab would make it."""

    def __init__(self, qtbot):
        self.qtbot, self.owner = qtbot, QWidget()
        self.document = Document(SavedWork(fitted(EIGHT, Apart="y ~ x * g", Together="y ~ x")), self.owner)
        self.card = FigureCard(self.document, Commands(self.owner))
        self.view = self.card.view
        self.document.changed.connect(lambda: self.card.show_fits(FigureChoice((1, 2), 1)))
        qtbot.addWidget(self.card)
        self.card.resize(860, 560)
        self.card.show()
        self.card.activateWindow()
        self.document.changed.emit()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not any(runner.job for runner in self.document.runners))
        QApplication.processEvents()

    def place(self, x, y):
        return QPointF(*self.view.fits.pixel_at(x, y)).toPoint()

    def tick(self, name):
        menu = self.card.findChild(QPushButton).menu()
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == name).trigger()
        self.settle()

    def accept_offer(self):
        menu = QApplication.activePopupWidget()
        words = menu.activeAction().text()
        QTest.keyClick(menu, Qt.Key.Key_Return)
        self.settle()
        return words


@pytest.fixture
def shown(qtbot):
    return Shown(qtbot)


def test_residuals_stand_under_their_points(shown):
    beneath = from_screen(shown.view.residuals)
    assert (beneath.x_title, beneath.y_title) == ("x", "Residual")
    from_r = [-0.0226, 0.1765, -0.2252, 0.0713, -0.28, -0.06, 0.58, -0.24]
    assert np.array(sorted(beneath.dots.tolist(), key=lambda dot: dot[1])) == approx(
        np.array(sorted(zip(X, from_r, strict=True), key=lambda dot: dot[1])), abs=0.03
    )
    items = [item for item in shown.view.fits.scene().items() if isinstance(item, pg.ScatterPlotItem)]
    across = [item.mapToScene(QPointF(x, 0)).x() for item in items for x in item.getData()[0]]
    assert sorted(across) == approx(sorted(x for x, _ in beneath.dot_places), abs=0.5)


def test_the_band_is_painted_between_its_limits_until_it_is_turned_off(shown):
    def is_blank(y):
        image = shown.view.fits.grab().toImage()
        at = shown.place(7, y)
        return colors_near(image, at.x(), at.y(), image.devicePixelRatio(), 0) == {theme.color(Ink.PAPER)}

    # At x = 7, group b's band runs from 15.94 to 17.58.
    assert [is_blank(y) for y in (15.7, 16.2, 17.3, 17.8)] == [True, False, False, True]
    shown.tick("95% band")
    assert is_blank(16.2) and is_blank(17.3)


def test_log_x_spaces_doublings_evenly(shown):
    shown.tick("Log x")
    across = sorted({round(x) for x, _ in from_screen(shown.view.residuals).dot_places})
    assert np.diff(across) == approx([across[1] - across[0]] * 3, abs=1)


def test_hovering_names_a_row_and_a_click_leaves_it_out_or_puts_it_back(shown):
    before = shown.document.sheet
    QTest.mouseMove(shown.view, shown.place(4, 11.1))
    assert shown.view.accessibleDescription() == "Row 7: x 4, y 11.1, g b"
    QTest.mouseClick(shown.view, Qt.MouseButton.LeftButton, pos=shown.place(4, 11.1))
    assert shown.document.sheet == before
    assert shown.accept_offer() == "Leave out row 7"
    assert shown.document.view.evaluation.data.rows.tolist() == [0, 1, 2, 3, 4, 5, 7]
    assert [(dots.x, dots.y) for dots in shown.card.plots[0].dots if dots.hollow] == [([4], [11.1])]
    QTest.mouseClick(shown.view, Qt.MouseButton.LeftButton, pos=shown.place(4, 11.1))
    assert shown.accept_offer() == "Put row 7 back"
    assert shown.document.sheet == before


def test_the_keyboard_reaches_each_row(shown):
    shown.view.setFocus(Qt.FocusReason.TabFocusReason)
    for key in (Qt.Key.Key_Home, Qt.Key.Key_Right):
        QTest.keyClick(shown.view, key)
    assert shown.view.accessibleDescription() == "Row 5: x 1, y 4, g b"
    QTest.keyClick(shown.view, Qt.Key.Key_Return)
    assert shown.accept_offer() == "Leave out row 5"
    assert shown.document.sheet.data.corrections.left_out == (4,)


def test_the_saved_figure_is_the_one_in_view(user, tmp_path):
    user.open(fitted(EIGHT, Apart="y ~ x * g", Together="y ~ x"))
    user.turn_to("Fits")
    user.settle()
    user.pick("Options of the figure", "Log x")
    user.settle()
    user.paths.append(tmp_path / "figure.svg")
    user.menu("Save the plot…")
    above, beneath = panels_from_svg((tmp_path / "figure.svg").read_text("utf-8"))
    drawn = above.values([at for *_, at in above.marks], log_x=True)
    assert drawn == approx(np.transpose([X, Y]), abs=0.03)
    assert len(beneath.marks) == 8
