"""Expected figures are the hand calculations of the manual's worked checks."""

from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QLineEdit,
    QScrollArea,
    QWidget,
)

from core.files import examples
from core.worksheet.candidates import Measure
from tests.sheets import line_and_curve, three_models, typed


def test_the_first_launch_is_a_worked_example_at_step_1(user):
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889"
    assert user.all("Question of step 1") and not user.all("Question of step 2")
    assert user.find("Start my own").isEnabled()
    assert "lower is better" in user.read("About BIC")
    assert user.read("What the verdict means").startswith("Curve fits better, but its penalty is larger")


def test_an_examples_figures_can_be_changed_but_its_confirmations_are_for_no_other_model(user):
    user.fill("RSS of Curve", "80")
    assert user.read("Verdict") == "Curve has the lower BIC, by 1.467"  # 20 ln 0.8 + ln 20
    user.fill("Coefficient count of Curve", "4")
    assert user.read("Verdict") == "Line has the lower BIC, by 1.529"  # 20 ln 0.8 + 2 ln 20
    assert np.interp(20, *user.curves()["Difference"]) == pytest.approx(1.529, abs=1e-3)
    assert "10%" not in user.window.windowTitle()
    user.fill("Name of Curve", "My own model")
    assert user.read("Verdict") == "No ranking yet"


@pytest.mark.parametrize(
    ("n", "rss", "p", "fit_term", "total", "verdict", "flip"),
    [
        (20, (100, 90), (2, 3), "−2.107", "+0.889", "Line has the lower BIC, by 0.889", 34),
        (50, (250, 225), (2, 3), "−5.268", "−1.356", "Curve has the lower BIC, by 1.356", 34),
        (50, (250, 225), (2, 4), "−5.268", "+2.556", "Line has the lower BIC, by 2.556", 85),
    ],
)
def test_the_worked_checks_by_keyboard_alone(user, n, rss, p, fit_term, total, verdict, flip):
    user.press("Ctrl+N", "Shift+Backtab")
    for row in zip(("Line", "Curve"), (n, n), p, rss, strict=True):
        for value in row:
            user.write(str(value))
            user.press("Return")
    assert user.read("Verdict") == "No ranking yet" and not user.curves()
    user.press("Space", "Tab", "Space", "Return")
    assert user.read("Working of step 2").endswith(f"= {p[1] - p[0]}")
    user.press("Return")
    assert user.read("Working of step 3").endswith(fit_term)
    user.press("Return")
    assert user.read("Working of step 4").endswith(total)
    assert user.read("Verdict") == verdict
    assert np.interp(n, *user.curves()["Difference"]) == pytest.approx(
        float(total.replace("−", "-")), abs=1e-3
    )
    assert {total, f"flips at n = {flip}"} <= {
        label.text for label in user.find("Both terms against n").placed_labels()
    }


def test_a_blocked_comparison_shows_no_ranking_anywhere(user):
    user.menu("Blocked: different observations")
    user.press("Space", "Tab", "Space", "Return")
    assert "Wind uses 116 observations, but Wind + sun uses 111" in user.read("Message")
    assert (user.read("Verdict"), user.read("Result of step 4"), user.curves()) == (
        "No ranking yet",
        "Waits for step 1",
        {},
    )
    user.turn_to("Other criteria")
    assert not user.all("Criteria")


def test_half_typed_input_is_not_scolded_and_leaves_no_stale_verdict(user):
    user.open(line_and_curve())
    user.fill("RSS of Curve", "9x")
    assert (user.read("Verdict"), user.read("Message"), user.curves()) == ("No ranking yet", "", {})
    user.press("Tab")
    assert "RSS of Curve is “9x”" in user.read("Message")
    assert user.find("RSS of Curve").text() == "9x"


def test_undo_and_redo_work_while_a_field_has_the_focus(user):
    user.open(line_and_curve())
    user.fill("RSS of Curve", "80")
    assert user.read("Verdict") == "Curve has the lower BIC, by 1.467"  # 20 ln 0.8 + ln 20
    user.fill("Name of Line", "Flat")
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (user.find("RSS of Curve").text(), user.read("Verdict")) == (
        "90",
        "Line has the lower BIC, by 0.889",
    )
    assert not user.window.isWindowModified()
    user.press("Ctrl+Y")
    assert user.find("RSS of Curve").text() == "80" and user.window.isWindowModified()


def test_adding_moving_and_removing_undo_and_tab_follows_the_rows(user):
    user.open(line_and_curve())
    user.pick("Add", "Type a candidate")
    user.write("Third")
    user.press("Alt+Up")
    assert [c.name for c in user.window.document.sheet.candidates] == ["Line", "Third", "Curve"]
    user.press("Shift+Backtab")
    assert QApplication.focusWidget().accessibleName() == "RSS of Line"
    user.menu("Remove the candidate")
    assert not user.all("Name of Line")
    user.press(*["Ctrl+Z"] * 4)
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889"


def test_a_spreadsheet_block_pastes_as_candidates(user):
    user.press("Ctrl+N")
    user.paste("Model\tn\tp\tRSS\n" + "".join(f"M{i}\t100\t{i}\t{200 - i}\n" for i in range(1, 26)))
    user.qtbot.waitUntil(lambda: bool(user.all("RSS of M25")))
    assert user.find("RSS of M25").text() == "175" and not user.all("Name of Model 1")


def test_the_pair_can_be_picked_and_holds_still_while_typing(user):
    user.open(three_models())
    assert [row[1] for row in user.table("Ranking")] == ["B", "C", "A"]
    user.fill("RSS of A", "150")
    assert (user.read("Verdict")[0], user.find("First of the pair").currentText()) == ("A", "B")
    user.press("Ctrl+Z")
    user.choose("Second of the pair", "A")
    assert user.read("Result of step 4").endswith("−7.911")  # R: 162.515 − 170.427.
    assert user.read("Verdict") == "B has the lowest BIC, by 1.956"


def test_remedy_buttons(user):
    user.open(typed(("S", 20, 2, "2,360"), ("C", 20, 3, "2,25"), measure=Measure.SIGMA))
    user.click("The comma is the decimal mark")
    assert user.read("Verdict") == "Too close to call at these digits"
    user.click("These figures are exact")
    assert user.read("Verdict") == "C has the lower BIC, by 0.057"


def test_the_what_if_moves_by_typing_keys_and_dragging_and_changes_nothing(user):
    plot = user.find("Both terms against n")
    user.fill("What-if n", "50")
    assert plot.shown.description.startswith("At n = 50: fit term −5.268, penalty +3.912, difference −1.356")
    assert "BIC would favor Curve from n = 34" in plot.shown.description
    plot.setFocus()
    user.press("Left")
    assert user.find("What-if n").text() == "n = 49"
    QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(1, 50))
    assert user.find("What-if n").text() == "n = 4"
    user.fill("What-if n", "1e6")
    assert "10³" in dict(plot.shown.x.ticks).values() and "−105346.700" in plot.shown.description
    user.pick("More for the plot", "AIC penalty")
    assert set(user.curves()["AIC's penalty"][1]) == {2}
    assert user.read("Verdict") == "Line has the lower BIC, by 0.889" and not user.window.isWindowModified()


def test_the_fold_out_shows_the_full_bics(user):
    user.click("Step 4: Penalty and sign")
    user.click("Where the formula comes from")
    assert "BIC_S = 88.946 + 3 × ln 20 ≈ 97.933" in user.read("Derivation")


def test_names_are_never_markup(user):
    user.open(line_and_curve().with_field(1, "name", "<b>x"))
    user.menu("Show all steps")
    assert user.find("Verdict").textFormat() == Qt.TextFormat.PlainText
    assert "&lt;b&gt;x" in user.find("Facts of step 2").text()


@pytest.mark.parametrize("title", [examples.TITLES[4], examples.TITLES[-1]])
def test_every_tab_fits_the_smallest_screen_and_names_its_controls(user, title):
    user.menu(title)
    user.window.resize(1093, 614)
    for tab in user.tabs():
        user.turn_to(tab)
        user.settle()
        shown = [w for w in user.window.findChildren(QWidget) if w.isVisible()]
        controls = [
            w
            for w in shown
            if isinstance(w, QAbstractButton | QLineEdit | QComboBox | QAbstractSlider | QAbstractItemView)
        ]
        assert [
            w for w in controls if not w.accessibleName() and w.focusPolicy() & Qt.FocusPolicy.TabFocus
        ] == []
        assert not any(w.horizontalScrollBar().maximum() for w in shown if isinstance(w, QScrollArea)), tab
        assert (user.window.width(), user.window.height()) == (1093, 614)


def test_zoom_and_theme(user):
    before = user.find("Verdict").fontMetrics().height()
    user.press("Ctrl+=", "Ctrl+=")
    user.menu("Dark theme")
    assert user.find("Verdict").fontMetrics().height() > before
    assert user.window.palette().window().color().lightness() < 60
    assert user.find("Both terms against n").backgroundBrush().color().lightness() < 60


def test_f1_opens_the_page_for_the_step_or_tab(user):
    user.click("Step 3: Fit term")
    user.press("F1")
    manual = user.window.help
    assert manual.page == "steps.md"
    assert manual.text.cursorForPosition(QPoint(30, 12)).block().text() == "3. Fit term"
    user.turn_to("Other criteria")
    user.menu("Help on this step or tab")
    assert manual.page == "criteria.md"


def test_the_manual_lists_and_opens_every_page(user):
    user.press("F1")
    manual = user.window.help
    for page in (Path(__file__).parents[4] / "resources" / "docs").glob("*.md"):
        manual.show_page(page.name)
        assert manual.text.toPlainText().splitlines()[0] == page.read_text("utf-8").splitlines()[0][2:]


def test_row_commands_act_only_on_a_row_in_sight_and_a_new_row_scrolls_into_view(user):
    user.find("Name of Line").setFocus()
    user.turn_to("Other criteria")
    assert not user.window.commands.remove.isEnabled()
    for _ in range(25):
        user.menu("Add a candidate")
    assert QApplication.focusWidget() is user.find("Name of Model 27")
    assert not QApplication.focusWidget().visibleRegion().isEmpty()
