"""Curves in the Fits tab. Expected figures are from R 4.2.2's nls, BIC and confint on the same rows."""

import pytest
import xlsxwriter
from PySide6.QtCore import QEvent, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLineEdit,
    QWidget,
)

from core.files import examples, worksheets
from core.worksheet.inputs import Exercise
from core.worksheet.saved import Progress
from tests.data_sheets import REPLICATES
from tests.sheets import line_and_curve

EXAMPLE = "Curves: what an inhibitor changes (simulated data)"
RANKED = [
    ["Separate Km", "4", "0"],
    ["Separate Vmax and Km", "5", "3.043"],
    ["Separate Vmax", "4", "47.782"],
    ["All shared", "3", "78.325"],
]


@pytest.fixture
def enzyme(user):
    user.menu(EXAMPLE)
    user.settle()
    return user


def ranked(user):
    return [line[1:] for line in user.table("Ranked candidates")]


def click_line(user, place, column=1):
    view = user.find("Ranked candidates")
    user.click_item(view, view.model().index(place, column))
    user.settle()


def test_from_a_spreadsheet_of_replicates_to_a_pdf_of_three_curves_in_twelve_clicks(user, tmp_path):
    heading, *lines = (line.split(",") for line in REPLICATES.splitlines())
    with xlsxwriter.Workbook(spreadsheet := tmp_path / "assay.xlsx") as book:
        sheet = book.add_worksheet()
        for place, cells in enumerate([heading, *(list(map(float, line)) for line in lines)]):
            sheet.write_row(place, 0, cells)
    user.paths += [spreadsheet, tmp_path / "report.pdf"]
    user.pick("Add", "Fit to a data file")
    before, after = ["Stack them", "Add a candidate", "Michaelis–Menten"], ["Export report"]
    for name in before:
        user.click(name)
    user.pick("Add variations", "Related curves")
    for name in after:
        user.click(name)
    in_the_menu, in_dialogs = 4, 3  # The file, Open and Save.
    assert len(before) + in_the_menu + len(after) + in_dialogs <= 12
    assert ranked(user) == [
        ["Hill", "4", "0"],
        ["Substrate inhibition", "4", "36.731"],
        ["Michaelis–Menten", "3", "55.618"],
    ]
    assert (tmp_path / "report.pdf").read_bytes().startswith(b"%PDF")
    user.paths.append(tmp_path / "report.html")  # The same report, in a form that can be read here.
    user.click("Export report")
    text = (tmp_path / "report.html").read_text("utf-8")
    assert "Hill has the lowest BIC, by 36.731" in text and "55.618" in text


def test_the_example_opens_here_with_the_winners_parameters(enzyme):
    assert ranked(enzyme) == RANKED
    assert enzyme.read("Verdict so far") == "Separate Km has the lowest BIC, by 3.043"
    assert enzyme.read("Whose results") == "Separate Km"
    assert enzyme.table("Parameters") == [["Vmax", "117.23", "114.47 to 120.08"]]
    enzyme.pick("More about the parameters", "Standard errors")
    assert enzyme.table("Parameters by group") == [
        ["control", "1.964", "0.102", "1.770 to 2.178"],
        ["inhibitor", "4.969", "0.233", "4.514 to 5.463"],
    ]
    assert enzyme.read("Closeness of the fit").split() == ["RSS", "252.52", "s", "2.951", "R²", "0.9927"]
    assert enzyme.read("Fitted equation") == "rate = 117.2 * substrate / (1.964 + substrate)"
    assert "simulated" in enzyme.read("Rows used")
    enzyme.pick("More about the parameters", "Copy the equation")
    control, inhibitor = QApplication.clipboard().text().splitlines()
    assert control.startswith("control: rate = 117.226") and "(4.968" in inhibitor
    assert len(control.split()[3]) > 14


def test_the_parameters_are_those_of_the_selected_candidate(enzyme):
    click_line(enzyme, 3)
    assert enzyme.read("Whose results") == "All shared"
    assert [line[0] for line in enzyme.table("Parameters")] == ["Vmax", "Km"]
    assert "the substrate that gives half of Vmax" in enzyme.screen()


def test_each_parameter_by_group_is_one_click_and_one_undo(user, table):
    table((examples.RESOURCES / "examples" / "simulated-enzyme.csv").read_text())
    assert [user.find(n).currentText() for n in ("Response, y", "Predictor, x", "Groups")] == [
        "rate",
        "substrate",
        "treatment",
    ]
    user.add("Michaelis–Menten")
    user.pick("Add variations", "Every way to share")
    assert ranked(user) == RANKED
    assert "Every way to share the parameters between groups\talready added" in user.offered("Add variations")
    user.menu("Undo adding variations")
    assert [line[0] for line in ranked(user)] == ["Michaelis–Menten"]


def test_the_name_follows_edits_until_the_user_gives_one_and_is_saved(enzyme, tmp_path):
    click_line(enzyme, 1)
    enzyme.pick("Rename, duplicate or remove", "Remove")
    enzyme.choose("How Vmax is set", "One for each group")
    enzyme.settle()
    enzyme.pick("Rename, duplicate or remove", "Rename")
    assert enzyme.find("Name").text() == "Separate Vmax and Km"
    enzyme.fill("Name", "Mine")
    enzyme.choose("How Vmax is set", "Shared")
    assert ranked(enzyme)[0][0] == "Mine"
    enzyme.paths.append(tmp_path / "a.bicsheet")
    enzyme.menu("Save as…")
    labels = [c.label for c in worksheets.load(tmp_path / "a.bicsheet").worksheet.candidates]
    assert labels == ["All shared", "Mine", "Separate Vmax"]
    enzyme.fill("Name", "")
    assert ranked(enzyme)[0][0] == "Separate Km"


def test_a_fixed_parameter_waits_for_the_users_value_and_is_not_counted(user, table):
    table(REPLICATES)
    user.click("Stack them")
    user.add("Hill")
    user.pick("Rename, duplicate or remove", "Duplicate")
    user.choose("How Hill is set", "Fixed")
    assert "Hill =" not in user.find("Equation").text()
    user.fill("Fixed value of Hill", "two")
    user.press("Return")
    assert user.read("Banner").startswith("The fixed value of Hill")
    user.fill("Fixed value of Hill", "2")
    user.press("Return")
    assert ranked(user) == [["Hill", "4", "0"], ["Hill, Hill = 2", "3", "5.424"]]


def test_a_mistake_in_a_typed_equation_is_marked_and_its_line_says_why(enzyme):
    enzyme.add("Type an equation")
    enzyme.fill("Equation", "rate ~ a * expo(substrate)")
    enzyme.press("Return")
    enzyme.settle()
    assert enzyme.find("Equation").fault == (11, 15)
    model = enzyme.find("Ranked candidates").model()
    assert "expo" in model.index(4, 1).data(Qt.ItemDataRole.AccessibleDescriptionRole)
    assert {line[2] for line in ranked(enzyme)} == {""}


def test_lines_stay_still_while_typing_and_under_the_pointer(enzyme):
    view = enzyme.find("Ranked candidates")
    enzyme.fill("Equation", "rate ~ a * substrate")
    assert ranked(enzyme)[0][0] == "a * substrate" and ranked(enzyme)[1][2] == "0"
    view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, True)
    enzyme.qtbot.keySequence(enzyme.find("Equation"), "Return")
    assert ranked(enzyme)[0][0] == "a * substrate"
    view.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False)
    QApplication.sendEvent(view, QEvent(QEvent.Type.Leave))
    assert ranked(enzyme)[-1][0] == "a * substrate"
    assert enzyme.read("Whose results") == "a * substrate"


def test_the_list_and_the_catalogue_work_from_the_keyboard(enzyme):
    view = enzyme.find("Ranked candidates")
    view.setFocus()
    enzyme.press("Down", "Space")
    assert enzyme.read("Whose results") == "Separate Vmax and Km"
    ticks = [view.model().index(place, 0).data(Qt.ItemDataRole.CheckStateRole) for place in range(2)]
    assert ticks == [Qt.CheckState.Checked, Qt.CheckState.Unchecked]
    enzyme.press("Delete")
    assert len(ranked(enzyme)) == 3
    enzyme.click("Add a candidate")
    catalogue = enzyme.find("Catalogue of curves")
    for key in (Qt.Key.Key_Right, Qt.Key.Key_Return):
        QTest.keyClick(catalogue.focusWidget(), key)
    assert enzyme.read("Whose results") == "Hill"


@pytest.mark.parametrize("title", [EXAMPLE, "From data: Credit, with a subset search"])
def test_tab_reaches_every_control_and_no_scroll_area_is_inside_another(user, title):
    user.menu(title)
    user.turn_to("Fits")
    user.window.resize(1093, 614)
    user.settle()
    shown = [w for w in user.window.tabs.currentWidget().findChildren(QWidget) if w.isVisible()]
    controls = {w for w in shown if isinstance(w, QAbstractButton | QComboBox | QLineEdit) and w.isEnabled()}
    user.find("Response, y").setFocus()
    reached = set()
    for _ in range(len(controls) + 12):
        user.press("Tab")
        reached.add(QApplication.focusWidget())
    assert controls <= reached and all(control.accessibleName() for control in controls)
    areas = [w for w in shown if isinstance(w, QAbstractScrollArea) and not w.inherits("QHeaderView")]
    scrolled = [outer for outer in areas if outer.verticalScrollBar().isVisible()]
    nested = [
        inner for outer in scrolled for inner in areas if outer is not inner and outer.isAncestorOf(inner)
    ]
    assert not any(inner.verticalScrollBar().isVisible() for inner in nested)


def test_check_my_work_gives_nothing_away(user):
    user.open(examples.example(EXAMPLE), progress=Progress(checking=True))
    user.turn_to("Fits")
    assert ranked(user) == [
        [name, "", ""] for name in ("All shared", "Separate Km", "Separate Vmax", "Separate Vmax and Km")
    ]
    assert not user.all("Parameters") and not user.all("Fitted equation")
    assert "3.043" not in user.screen() and "rows are used" not in user.screen()
    assert not user.find("Export report").isEnabled()


def test_an_exercise_stays_locked(user):
    sheet = examples.example(EXAMPLE).edited(exercise=Exercise("Week 3"), example=False)
    user.open(sheet)
    user.turn_to("Fits")
    for name in (
        "Response, y",
        "Add a candidate",
        "Add variations",
        "Equation",
        "How Km is set",
        "Rename, duplicate or remove",
    ):
        assert not user.find(name).isEnabled(), name
    user.find("Ranked candidates").setFocus()
    user.press("Delete")
    assert user.window.document.sheet == sheet


def test_no_least_squares_curve_is_offered_for_yes_or_no(user, table):
    table("dose,dead\n1,0\n2,0\n3,1\n4,0\n5,1\n6,1\n")
    user.click("Add a candidate")
    assert user.all("Straight line") and not user.all("Hill") and "does not suit yes/no" in user.screen()
    user.click("Tick terms")
    user.click("Term dose")
    user.settle()
    assert user.find("Family").currentText().startswith("Binomial")
    assert not user.all("Weights")
    assert not any(line.startswith("Weights") for line in user.offered("Add variations"))


def test_cautions_are_marked_and_leave_the_figure_whole_on_the_smallest_screen(user, table):
    table("x,y\n1,2.1\n2,3.9\n3,6.2\n4,7.8\n5,10.3\n6,11.9\n7,14.4\n8,16.9\n9,-999\n")
    user.window.resize(1093, 614)
    user.add("Michaelis–Menten")
    user.add("Straight line")
    click_line(user, [line[0] for line in ranked(user)].index("Michaelis–Menten\u00a0⚠"))
    assert "-999" in user.read("Message") and "ot determined" in user.read("Remarks on the parameters")
    figure = user.find("Rows in the figure")
    assert figure.height() >= figure.minimumSizeHint().height()


def test_groups_can_be_set_to_none_without_changing_a_candidate(enzyme):
    enzyme.choose("Groups", "None")
    assert enzyme.find("Groups").currentText() == "None" and ranked(enzyme) == RANKED


def test_an_empty_tab_says_what_would_fill_it(user, table):
    table("a,b,c,d\n1,9,2,40\n2,3,7,10\n3,5,1,70\n4,1,8,20\n")
    assert user.window.tabs.title == "Data"
    user.click("Fit models to this table")
    assert "No candidates yet" in user.screen() and not user.all("Ranked candidates")


def test_log_doses_are_taken_as_such_until_the_user_says_otherwise(user, table):
    effects = [97.4, 99.9, 88.9, 77.3, 55.9, 26.6, 12.7, 6.6, 5.4]
    table("log dose,effect\n" + "".join(f"{step / 2},{y}\n" for step, y in enumerate(effects)))
    user.add("Dose–response, 4 parameters")
    assert user.find("Scale of the doses").currentText() == "log10(dose)"
    assert "“log dose” is taken as log10(dose)" in user.screen()
    assert float(user.table("Parameters")[-1][1]) == pytest.approx(1.014, abs=0.001)
    user.choose("Scale of the doses", "the dose itself")
    user.settle()
    assert (
        user.find("Equation")
        .text()
        .startswith("effect ~ Bottom + (Top - Bottom) / (1 + (`log dose` / EC50)^Hill)")
    )
    user.add("Decay")
    assert not user.all("Scale of the doses")


@pytest.mark.parametrize("columns", ["left, right, third", "left, right"])
def test_columns_side_by_side_in_cbind_are_stacked_in_one_click(user, table, columns):
    table("conc,left,right,third,pH\n1,1.1,0.9,1.2,7\n2,2.2,1.8,2.1,6\n3,2.9,3.1,3.3,8\n4,4.2,3.8,4.1,7\n")
    user.click("Fit models to this table")
    user.click("Add a candidate")
    user.click("Type an equation")
    user.window.activateWindow()
    user.fill("Equation", f"cbind({columns}) ~ b * conc")
    user.press("Return")
    user.settle()
    assert "choose “Stack them”" in user.screen()
    user.click("Stack them")
    assert user.find("Equation").text() == "response ~ b * conc"
    slope = 91.7 / 90 if "third" in columns else 1  # Σ x y / Σ x².
    assert float(user.table("Parameters")[0][1]) == pytest.approx(slope, abs=0.001)


def test_a_value_that_is_being_fixed_goes_with_its_worksheet(user):
    user.menu(next(title for title in examples.TITLES if "inhibitor" in title))
    user.choose("How Km is set", "Fixed")
    user.write("3")
    user.open(line_and_curve())
    assert user.window.document.sheet == line_and_curve()
