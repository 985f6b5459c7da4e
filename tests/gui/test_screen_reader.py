"""What Qt's accessibility interface gives a screen reader, for a user who has only the keyboard."""

from random import Random

import pytest
from msgspec.structs import replace
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import QApplication, QLineEdit

from core.files import examples
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Progress
from gui.tabs import practice_tab
from gui.widgets import speech
from gui.widgets.plot_view import PlotView
from tests.by_hand import seen_in
from tests.data_sheets import fitted
from tests.sheets import line_and_curve, three_models

NEVER_MS = 10**8


@pytest.fixture
def hear(user, monkeypatch):
    """Ends the pause, and returns all that was announced since the last call."""
    heard = []

    def listen(event):
        if event.type() == QAccessible.Event.Announcement:
            heard.append(event.message())
        else:
            source = event.accessibleInterface()
            assert (event.type(), source.role()) == (
                QAccessible.Event.ObjectShow,
                QAccessible.Role.Notification,
            )
            heard.append(source.text(QAccessible.Text.Name))

    def hear():
        user.settle()
        pause = user.window.findChild(speech._Speaker).pause
        if pause.isActive():
            pause.start(0)
            user.qtbot.waitUntil(lambda: not pause.isActive())
        words = " ".join(heard)
        heard.clear()
        return words

    monkeypatch.setattr(QAccessible, "updateAccessibility", listen)
    monkeypatch.setattr(speech, "_PAUSE_MS", NEVER_MS)
    monkeypatch.setattr(practice_tab, "Random", lambda: Random(4))
    hear()
    return hear


def read_out(widget):
    """As Orca does, which leaves out a label's description."""
    face = QAccessible.queryAccessibleInterface(widget)
    name, description = face.text(QAccessible.Text.Name), face.text(QAccessible.Text.Description)
    return name if face.role() == QAccessible.Role.StaticText else f"{name} {description}"


def tab_round(user):
    """Each stop of Tab, with what is read there."""
    stops = {}
    user.press("Tab")
    while (focus := QApplication.focusWidget()) not in stops:
        stops[focus] = read_out(focus)
        user.press("Tab")
    return stops


def stops_with(words, stops):
    return [stop for stop, said in stops.items() if words in said]


def answer(user, text):
    user.write(str(text))
    user.press("Return")


@pytest.mark.parametrize("uses_notification", [True, False])
def test_each_step_is_spoken_as_it_opens(user, hear, monkeypatch, uses_notification):
    monkeypatch.setattr(speech, "_USES_NOTIFICATION", uses_notification)
    user.open(line_and_curve())
    assert hear().startswith("Step 1: Comparability. Can these models be compared?")
    for title, working in (
        ("Step 2: Parameter count.", "k sub C minus k sub S equals 4 minus 3 equals 1."),
        ("Step 3: Fit term.", "natural log of 0.9 is about minus 0.105361."),
        ("Step 4: Penalty and sign.", "BIC sub C minus BIC sub S equals minus 2.107 plus 2.996"),
    ):
        user.press("Return")
        assert (said := hear()).startswith(title) and working in said


def test_the_verdict_is_spoken_once_typing_pauses_and_only_if_it_changed(user, hear):
    user.open(line_and_curve())
    hear()
    user.fill("RSS of Curve", "80")  # By hand: 20 ln 0.8 + ln 20 = −1.467.
    said = hear()
    assert "Curve has the lower BIC, by 1.467." in said and said.count("lower BIC, by") == 1
    user.press("Tab")
    assert hear() == ""


def test_a_blocker_is_spoken_and_tab_reaches_it(user, hear):
    user.open(line_and_curve())
    user.fill("RSS of Line", "9x")
    hear()
    user.press("Return")
    assert "RSS of Line is “9x”" in hear()
    assert stops_with("RSS of Line is “9x”", tab_round(user)) == [user.find("Message")]


def test_a_banner_is_spoken_unless_it_has_gone_by_then(user, hear):
    user.window.banner.tell("The first message.")
    user.settle()
    user.window.banner.tell("The file is empty.")
    assert hear() == "The file is empty."


def test_the_working_and_the_verdict_are_one_marked_stop_each(user):
    user.open(line_and_curve())
    user.click("Step 3: Fit term")
    stops = tab_round(user)
    (working,), (verdict,) = stops_with("ratio equals", stops), stops_with("has the lower BIC, by", stops)
    assert stops_with("Curve lowers RSS by 10.0%", stops)[0] is working and "Only the ratio" in stops[working]
    assert verdict.isAncestorOf(user.find("Verdict")) and verdict.isAncestorOf(
        user.find("What the verdict means")
    )
    for stop in (verdict, working):
        before, place = stop.grab().toImage(), stop.geometry()
        stop.setFocus()
        user.settle()
        assert stop.grab().toImage() != before and stop.geometry() == place
    user.press("Return")
    assert user.all("Working of step 4")


def test_a_label_is_read_as_its_text(user):
    user.open(line_and_curve())
    assert read_out(user.find("Verdict")) == "Line has the lower BIC, by 0.889"


def test_a_practice_problem_by_keyboard_alone(user, hear):
    user.turn_to("Practice")
    first, second = seen_in(user.window.tabs.current.document.sheet)
    said = hear()
    assert (
        said.startswith("Problem 1. ") and f"n equals {first.n}, coefficient count equals {first.p}" in said
    )
    assert "Step 1: Comparability. Can the candidates be compared by BIC?" in said
    user.press("Return")
    assert (said := hear()).startswith("Right: ") and "Step 2: Parameter count. Count the parameters" in said
    answer(user, first.p)
    assert (said := hear()).startswith("Not right.") and "the error variance is not counted" in said
    user.press("Return")
    assert hear() == said
    answer(user, second.p + 1)
    assert hear().startswith(f"Right: k for Model B equals {second.p + 1}.")
    assert read_out(QApplication.focusWidget()) == "Answer: k sub C minus k sub S a whole number"
    answer(user, abs(second.p - first.p))
    answer(user, first.p + 1)
    assert "Step 3: Fit term." in hear()
    field = QApplication.focusWidget()
    user.press("Tab", "Tab", "Return")
    assert hear().startswith("Divide RSS for Model")
    assert user.find("Statement") in tab_round(user)
    user.find("Statement").setFocus()
    user.press("Return")
    assert QApplication.focusWidget() is field


def test_the_arrow_keys_pass_over_the_practice_tab_and_keep_the_focus(user):
    user.find("Tabs").setFocus()
    for _ in user.tabs()[1:]:
        user.press("Right")
    assert user.window.tabs.title == "Practice" and user.find("Tabs").hasFocus()


def test_tab_skips_locked_fields_and_the_statement_gives_their_figures(user):
    user.open(line_and_curve(exercise=Exercise("E")), progress=Progress(checking=True))
    stops = tab_round(user)
    assert not [stop for stop in stops if isinstance(stop, QLineEdit) and stop.isReadOnly()]
    assert "n equals 20, coefficient count equals 3, RSS equals 90" in stops[user.find("Statement")]
    user.find("n of Line").setFocus()  # As a click does.
    user.press("Tab")
    assert QApplication.focusWidget() in stops


def test_the_statement_gives_a_fitted_rss_but_not_the_count(user):
    sheet = fitted("x,y\n1,1\n2,2\n3,3\n4,6\n", Mean="y ~ 1", Line="y ~ x")
    user.open(replace(sheet, exercise=Exercise("E")), progress=Progress(checking=True))
    said = read_out(user.find("Statement"))
    assert "Mean: y modelled by 1, n equals 4, RSS equals 14" in said and "count" not in said


def test_the_statement_keeps_back_what_the_student_must_find(user, hear):
    user.turn_to("Practice")
    user.choose("Kind of problem", "Reading an R printout")
    assert "equals" not in read_out(user.find("Statement"))
    assert "Residual standard error" in tab_round(user)[user.find("The exercise's printout")]


def test_a_list_says_what_is_being_chosen(user):
    assert "How the fits are given" in read_out(user.find("How the fits are given"))


def test_another_n_and_a_drawn_sample_are_spoken(user, hear):
    user.fill("What-if n", "50")
    assert hear().startswith("At n equals 50, BIC would favor Curve by 1.356.")
    user.click("See it on data")
    hear()
    user.click("Draw 1,000")
    said = hear()
    assert "the penalty is 2.996. Of 1,000 samples, Line wins" in said and "in 44.7% of samples" in said


def test_a_tooltip_is_read_without_its_tags(user):
    assert read_out(user.find("Name of Line")) == "Name of Line Line"


def test_a_table_is_one_stop_and_its_cells_are_in_words(user):
    user.open(three_models())
    user.turn_to("Other criteria")
    table = user.find("Criteria")
    table.setFocus()
    user.press("Tab")
    assert not table.hasFocus()
    cells = QAccessible.queryAccessibleInterface(table)
    said = [cells.child(i).text(QAccessible.Text.Name) for i in range(cells.childCount())]
    assert any(words.endswith(", the best") for words in said) and "✓" not in "".join(said)


@pytest.mark.parametrize("title", [examples.TITLES[0], "From data: Credit, with a subset search"])
def test_tab_reaches_a_sentence_for_every_plot(user, title):
    user.menu(title)
    plots = []
    for tab in user.tabs():
        user.turn_to(tab)
        heard = " ".join(tab_round(user).values())
        for plot in filter(PlotView.isVisible, user.window.findChildren(PlotView)):
            plots.append(plot)
            assert len(plot.accessibleDescription().split()) > 3 and plot.accessibleDescription() in heard, (
                tab
            )
    assert len(plots) >= (2 if title == examples.TITLES[0] else 8)
