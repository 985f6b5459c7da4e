"""What leaves the window is what is in view. Figures are from R 4.2.2."""

import re
import threading
from xml.etree import ElementTree

import numpy as np
import pytest
from PySide6.QtCore import QLocale
from PySide6.QtPrintSupport import QPrintDialog
from PySide6.QtWidgets import QApplication, QFileDialog

from core.files import examples
from core.files.data import read_data
from core.search.run import search_worksheet
from core.tables.table import Layout
from core.worksheet.inputs import Method, SearchSettings, Worksheet
from gui.tabs import search_tab
from tests.data_sheets import TWELVE, fitted
from tests.released import FOLDER
from tests.sheets import three_models


@pytest.fixture
def credit(user):
    user.menu(examples.TITLES[-1])
    user.window.activateWindow()  # As a desktop does after a progress dialog.
    user.qtbot.waitUntil(user.window.isActiveWindow)
    user.settle()
    return user


@pytest.fixture
def german():
    before = QLocale()
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(before)


def exported(user, path, command="Export report…"):
    user.settle()
    user.paths.append(path)
    user.menu(command)
    return path.read_text("utf-8")


def words_in_saved_plot(user, tmp_path):
    svg = ElementTree.fromstring(exported(user, tmp_path / "plot.svg", "Save the plot…"))
    return " | ".join(element.text for element in svg.findall(".//{*}text"))


def has_plot(user):
    user.settle()
    commands = user.window.commands
    assert commands.copy_plot.isEnabled() == commands.save_plot.isEnabled()
    return commands.save_plot.isEnabled()


def noise(rows, columns, **settings):
    """Simulated."""
    numbers = np.random.default_rng(1).normal(size=(rows, columns + 1)).round(3)
    text = "\n".join(",".join(map(str, row)) for row in [["y", *(f"x{i}" for i in range(columns))], *numbers])
    return Worksheet(data=read_data(text, Layout()), search=SearchSettings("y ~ .", **settings))


def test_a_copied_number_has_the_local_decimal_mark_and_its_own_value(german, user):
    user.open(three_models())
    user.find("Ranking").setFocus()
    user.press("Ctrl+C")
    copied = QApplication.clipboard().mimeData()
    assert "1\tB\t4\t162,515\t0" in copied.text()
    assert 'sdval="162.515" sdnum="1033;" x:num="162.515">162,515<' in copied.html()
    assert re.search('sdnum="1033;0;@">B<', copied.html())
    user.menu("Copy the candidates")
    assert "\t278,321937543344\t" in QApplication.clipboard().text()


def test_a_workbook_is_offered_before_csv(user, monkeypatch):
    offered = []
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *asked: offered.append(asked[3]) or ("", ""))
    user.menu("Export report…")
    user.paths.append(FOLDER / "hand-ins")
    user.menu("Mark hand-ins…")
    user.click("Save the scores")
    assert [re.findall(r"\*\.(\w+)", kinds) for kinds in offered] == [
        ["pdf", "html", "tex", "xlsx", "csv"],
        ["xlsx", "csv"],
    ]


def test_each_tab_saves_its_own_plots(credit, tmp_path):
    credit.turn_to("Worksheet")
    assert "Fit term" in words_in_saved_plot(credit, tmp_path)
    credit.turn_to("Fits")
    words = words_in_saved_plot(credit, tmp_path)
    assert "Residual" in words and "Fit term" not in words and "quantile" not in words
    credit.turn_to("Other criteria")
    assert "quantile" in words_in_saved_plot(credit, tmp_path)
    credit.turn_to("Subset search")
    words = words_in_saved_plot(credit, tmp_path)
    assert "picks 4" in words and "Adjusted R²" not in words
    credit.turn_to("Adjusted R²", "What the plot shows")
    assert "picks 7" in words_in_saved_plot(credit, tmp_path)
    credit.menu("Copy the plot")
    assert QApplication.clipboard().image().width() > QApplication.clipboard().image().height() > 0
    credit.turn_to("Practice")
    assert not has_plot(credit)
    credit.turn_to("Worksheet")
    assert has_plot(credit)


def test_typed_models_have_a_plot_only_on_the_worksheet(user):
    user.turn_to("Other criteria")
    assert not has_plot(user)


def test_the_report_has_the_tab_in_view(credit, tmp_path):
    credit.turn_to("Subset search")
    credit.click("Search")
    report = exported(credit, tmp_path / "a.html")
    assert "Lowest BIC: Income, Limit, Cards and Student" in report and "6050.694" in report
    assert "Verdict" in report and "Other criteria" not in report
    credit.turn_to("Other criteria")
    report = exported(credit, tmp_path / "a.html")
    assert "4817.039" in report and "Subset search" not in report
    credit.turn_to("Worksheet")
    assert "4817.039" not in exported(credit, tmp_path / "a.html")


def test_a_search_exports_without_any_candidate(user, tmp_path):
    user.open(noise(30, 3))
    user.turn_to("Subset search")
    assert not user.window.commands.export_report.isEnabled()
    user.click("Search")
    report = exported(user, tmp_path / "a.html")
    assert "Exhaustive search of y ~ ." in report and "Verdict" not in report


def test_cancelling_a_repeated_search_keeps_the_finished_one(credit, monkeypatch):
    credit.turn_to("Subset search")
    credit.click("Search")
    finished, clicked = credit.table("Best subsets overall"), threading.Event()
    monkeypatch.setattr(
        search_tab, "search_worksheet", lambda sheet: clicked.wait() and search_worksheet(sheet)
    )
    credit.find("Search").click()
    credit.find("Cancel the search").click()
    clicked.set()
    assert credit.read("Search result").startswith("Lowest BIC: Income")
    assert credit.table("Best subsets overall") == finished


def test_a_wide_search_lists_what_each_size_adds(user):
    user.open(noise(240, 130, method=Method.FORWARD))
    user.turn_to("Subset search")
    user.click("Search")
    rows = user.table("Best subsets")
    assert (len(rows), len(rows[0])) == (120, 6)
    largest = user.window.document.work.current_search.by_size[-1]
    assert sorted(row[-1] for row in rows[1:]) == sorted(f"adds {term}" for term in largest.terms)


def test_printing_takes_the_tab_in_view(credit, tmp_path, monkeypatch):
    def choose_a_file(dialog):
        dialog.printer().setOutputFileName(str(tmp_path / "printed.pdf"))
        return True

    def pages():
        credit.menu("Print…")
        return (tmp_path / "printed.pdf").read_bytes().count(b"/Type /Page\n")

    monkeypatch.setattr(QPrintDialog, "exec", choose_a_file)
    credit.turn_to("Worksheet")
    without_search = pages()
    credit.turn_to("Subset search")
    credit.click("Search")
    credit.settle()
    assert pages() > without_search > 0


def test_the_ranking_table_copies_as_a_table_for_word(user):
    user.open(three_models())
    user.menu("Copy the ranking table")
    copied = QApplication.clipboard().mimeData()
    assert copied.text().splitlines()[:2] == [
        "Model\tk\tLog-likelihood\tBIC\tΔBIC\tWeight",
        "B\t4\t-74.326\t162.515\t0\t0.717",
    ]
    assert copied.html().count("<tr>") == 4


def test_a_report_from_the_fits_tab_has_the_figure_as_it_is_shown(user, tmp_path):
    user.open(fitted(TWELVE, Line="y ~ x2", Curve="y ~ x2 + I(x2^2)"))
    user.turn_to("Fits")
    assert "95% confidence band" in exported(user, tmp_path / "a.html")
    user.pick("Options of the figure", "95% band")
    assert "95% confidence band" not in exported(user, tmp_path / "b.html")
