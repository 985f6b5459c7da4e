import pytest

from core.base.findings import InputError
from core.worksheet.candidates import FormulaCandidate, Measure
from core.worksheet.inputs import Worksheet, blank_worksheet
from core.worksheet.pasted_block import could_be_cells, with_block
from tests.sheets import line_and_curve


def rows(sheet):
    return [(c.name, c.response, c.n, c.count, c.value) for c in sheet.candidates]


@pytest.mark.parametrize(
    "text",
    [
        "Line\t\t20\t2\t100\r\nCurve\t\t20\t3\t90,5\r\n",
        "Line\t20\t2\t100\n\nCurve\t20\t3\t90,5",
        "\tRSS\tNotes\tp\tN\nLine\t100\tok\t2\t20\nCurve\t90,5\t\t3\t20\n",
        'Name\tn\t"Coefficients,\nwith intercept"\tRSS\nLine\t20\t2\t100\nCurve\t20\t3\t90,5',
        "Model\tLine\tCurve\nn\t20\t20\nCoefficients\t2\t3\nSSE\t100\t90,5\n",
    ],
)
def test_blocks_as_spreadsheets_copy_them(text):
    assert rows(with_block(blank_worksheet(), text)) == [
        ("Line", "", "20", "2", "100"),
        ("Curve", "", "20", "3", "90,5"),
    ]


def test_a_heading_names_the_kind_of_fit():
    sheet = with_block(blank_worksheet(), "model\tn\tk\tlogLik\nA\t32\t3\t-80.01")
    assert (sheet.candidates[0].measure, sheet.candidates[0].count) == (Measure.LOGLIK, "3")


def test_whole_rows_are_added_and_overwrite_nothing():
    sheet = with_block(line_and_curve(), "Line\t20\t4\t80\n", (1, "name"))
    assert [c.name for c in sheet.candidates] == ["Line", "Curve", "Line (2)"]


def test_the_n_of_a_new_worksheet_takes_figures_but_not_raw_data():
    sheet = with_block(blank_worksheet(), "20\t2\t100\n20\t3\t90", (1, "n"))
    assert rows(sheet) == [("Model 1", "", "20", "2", "100"), ("Model 2", "", "20", "3", "90")]
    for raw in ("x\ty\n1\t2.5", "1.5\t2.5\t3\n2.5\t4.5\t1"):
        with pytest.raises(InputError, match="not a list of candidates"):
            with_block(blank_worksheet(), raw, (1, "n"))


def test_a_column_fills_down_from_the_field():
    assert [c.value for c in with_block(line_and_curve(), "7\n6\n5\n", (1, "value")).candidates] == [
        "7",
        "6",
        "5",
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("n\tk\tRSS\n20\t3\t100", "error variance"),
        ("a\tb\nc\td", "2 columns"),
        ("A\t20\t2\t1\n" * 300, "200"),
    ],
)
def test_an_unclear_block_says_why(text, words):
    with pytest.raises(InputError, match=words):
        with_block(blank_worksheet(), text)


def test_lines_with_no_tabs_are_cells_only_in_a_field():
    assert could_be_cells("100\n90\n", in_field=True)
    assert not could_be_cells("100\n90\n", in_field=False)
    assert could_be_cells("A\t20\t2\t100", in_field=False)


def test_the_row_after_a_call_starts_with_its_response():
    sheet = Worksheet(candidates=(FormulaCandidate(1, formula="m <- lm(data = d, log(y) ~ x)"),))
    assert sheet.with_blank().candidates[-1].formula == "log(y) ~ "
