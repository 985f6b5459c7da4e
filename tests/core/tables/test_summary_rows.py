"""The tables are made up or simulated. Their summaries come from Python's statistics module, or by hand."""

import random
import statistics

import pytest

from core.files.data import read_pasted_table
from core.tables.corrections import corrected
from core.tables.table import ColumnKind, Corrections, Stack

# Sums 19.3 and 60.5, means 3.86 and 12.1, medians 3.3 and 11.9, SDs 2.32 and 3.70.
VALUES = ["1.2,7.4", "2.5,10.2", "3.3,11.9", "5.2,13.8", "7.1,17.2"]
NUMBERED = "¶".join(f"S{row},{values}" for row, values in enumerate(VALUES, 1))
NAMED = "¶".join(
    f"{name},{values}" for name, values in zip(["Ann", "Bo", "Cy", "Di", "Ed"], VALUES, strict=True)
)
BARE = "¶".join(VALUES)


def read(lines):
    return read_pasted_table(lines.replace("¶", "\n"))


def asked(table):
    return tuple(
        row for finding in table.findings if finding.code == "possible-total" for row in finding.rows
    )


@pytest.mark.parametrize(
    ("lines", "left_out", "questions"),
    [
        (f"g,x,y¶{NAMED}¶Total,19.3,60.5", (5,), ()),
        (f"g,x,y¶Total,19.3,60.5¶{NAMED}", (0,), ()),
        (f"g,x,y¶Total,19.3,60.5¶{NAMED}¶Mean,3.9,12.1", (0, 6), ()),
        (f"g,x,y¶{NAMED}¶Total,19.3,12.1", (5,), ()),
        (f"g,x,y¶{NAMED}¶Среднее,3.86,12.1¶СКО,2.32,3.70", (5, 6), ()),
        (f"g,x,y¶{NUMBERED}¶Min,1.2,7.4¶Max,7.1,17.2¶Median,3.3,11.9¶SEM,1.04,1.65", (5, 6, 7, 8), ()),
        (f"x,y¶{BARE}¶¶3.86,12.10¶2.32,3.70", (5, 6), ()),
        (f"g,x,y¶{NUMBERED}¶Max,7.1,17.2", (5,), ()),
        ("x,y¶1,2¶Total,2", (1,), ()),
        ("x,y¶1,2¶3,4¶¶Mean,3¶SD,1.4", (2, 3), ()),
        ("g,cost,pupils,each¶" + "a,100,10,10¶b,600,30,20¶" * 10 + "State totals,7000,400,17.5", (20,), ()),
        (f"g,x,y¶{NUMBERED}¶Mean,3.86,12.10¶CV %,60.1,30.5¶Range,5.9,9.8", (5, 6, 7), ()),
        (f"x,y¶{BARE}¶-----¶19.3,60.5", (5,), ()),
        (f"g,x,y¶{NAMED}¶n,5,5¶SD,2.32,3.70¶Mean,3.86,12.10", (5, 6, 7), ()),
        (f"g,x,y¶{NUMBERED}¶Kokku,19.3,60.5", (5,), ()),
        (f"g,x,y¶{NUMBERED}¶,3.86,12.10", (5,), ()),
        (f"x,y¶{BARE}¶Keskmine,12.10", (5,), ()),
        ("x,y,note¶" + ",¶".join(VALUES) + ",¶3.86,12.10,priemer", (5,), ()),
        ("n,x,y¶" + NUMBERED.replace("S", "") + "¶Ø,3.86,12.10¶±,2.32,3.70", (5, 6), ()),
        # Under each group.
        ("g,y¶a,1.5¶a,2.2¶a Total,3.7¶b,4.1¶b,7.7¶b Total,11.8¶Grand Total,15.5", (2, 5, 6), ()),
        ("g,y¶a,1.5¶a,2.3¶Mean,1.9¶SD,0.57¶b,4.1¶b,7.7¶Mean,5.9¶SD,2.55", (2, 3, 6, 7), ()),
        ("g,x,y¶a,1.5,10.1¶a,6.3,30.5¶Snitt,3.90,20.30¶b,4.1,9.9¶b,7.7,2.1¶Snitt,5.90,6.00", (2, 5), ()),
        ("g,y¶a,1.5¶a,2.2¶Total,3.7¶b,9.9¶Total,9.9¶c,4.1¶c,7.7¶Total,11.8", (2, 4, 7), ()),
        ("i,j,k,g,y¶,,,a,1.5¶,,,a,2.2¶,,,Total,3.7¶,,,b,4.1¶,,,b,7.7¶,,,Total,11.8", (2, 5), ()),
        # The numbers agree, but nothing sets the row apart.
        (f"x,y¶{BARE}¶19.3,60.5", (), (5,)),
        (f"x,y¶19.3,60.5¶{BARE}", (), (0,)),
        (f"x,y¶{BARE}¶3.86,12.10¶2.32,3.70", (), (5, 6)),
        (f"g,x,y¶{NAMED}¶Kokku,19.3,60.5", (), (5,)),
        ("y¶1¶2¶2¶1¶2¶1.6", (), (5,)),
        # With the median among them, the other rows have the same mean, but another SD.
        ("y¶10.0¶20.0¶30.1¶40.0¶50.0¶30.1¶15.8¶30.0", (), (5, 6, 7)),
        ("y¶1¶0¶1¶1¶3", (), (4,)),
        (f"g,x,y¶{NAMED}¶SD,2.32,3.70", (), (5,)),
        # The row is set apart, but its numbers do not agree, or could well agree by accident.
        (f"g,x,y¶{NAMED}¶Total,19.3,58.5", (), (5,)),
        (f"g,x,y¶Mean,3.80,12.1¶{NAMED}", (), (0,)),
        (f"g,x,y¶{NUMBERED}¶Slope,1.6,5.9¶Mean,3.86,12.1", (6,), (5,)),
        ("x,y¶Kix,2¶Trix,4¶Total Raisin Bran,7", (), (2,)),
        ("x,y¶Ann,3¶Bob,5¶Max,5", (), (2,)),
        ("x,y¶Kix,2¶Trix,4¶Total,4", (), (2,)),
        ("g,y¶a,1.5¶a,9.5¶a,4.1¶a,6.1¶Mean,5.30¶b,1.5¶b,7.7", (4,), (5, 6)),
        # Observations.
        (f"g,x,y¶{NUMBERED}¶Blank,1.2,7.4", (), ()),
        ("g,y¶a,1¶a,9¶a,4¶a,6¶a,2¶¶b,1¶b,9¶b,4", (), ()),
        ("x,y¶Ann,3¶Bob,5¶Max,4", (), ()),
        (f"g,x,y¶{NUMBERED}¶Control,0.2,3.1", (), ()),
        ("x,y¶ND,2¶NY,4¶SD,7", (), ()),
        ("g,y¶Na,1¶None,2¶NA,3¶#N/A,4", (), ()),
        ("x,y¶Ann,2¶Bob,4¶Cy,3", (), ()),
        ("x,y¶1,2¶2,4¶3,6", (), ()),
        ("x,y¶good,2¶poor,4¶average,3", (), ()),
        ("g,y¶a,1¶b,3¶c,2¶a,4¶b,8¶c,6¶a,5¶b,9¶c,7", (), ()),
        ("g,y¶¶b,1.6¶¶c,2.0¶¶c,2.0¶¶b,4.8", (), ()),
        ("x,y¶Mean,2¶Peak,4¶Mean,3", (), ()),
    ],
)
def test_rows_left_out_and_asked_about(lines, left_out, questions):
    table = read(lines)
    assert (table.left_out, asked(table)) == (left_out, questions)
    announced = " ".join(finding.problem for finding in table.findings if finding.code == "totals-row")
    assert all(f"row {row + 1}" in announced for row in left_out)


def test_labels_do_not_turn_a_short_column_into_text():
    table = read("x,y¶1,2¶3,4¶Mean,3¶SD,1.4¶Min,2¶Max,4")
    assert (table.columns[0].kind, table.left_out) == (ColumnKind.NUMBER, (2, 3, 4, 5))


@pytest.mark.parametrize("count", [30, 12_000])
def test_a_total_in_the_middle_gets_a_caution_for_every_model(count):
    rows = [f"r{row},{row * row}" for row in range(count)]
    table = read("¶".join(["g,y", *rows[:15], "Subtotal,1015", *rows[15:]]))
    assert [(f.code, f.column, f.rows) for f in table.findings] == [("total-level", "", (15,))]
    assert corrected(table, Corrections(left_out=(15,))).findings == ()
    assert corrected(table, Corrections(left_out=(3,))).findings == table.findings


@pytest.mark.parametrize("label", ["r{}", "{}"])
def test_summaries_in_the_middle_are_named_together_even_among_numbers(label):
    rows = [f"{label.format(row)},{row * row}" for row in range(40)]
    table = read("¶".join(["g,y", *rows[:15], "Mean,67.7", "SD,65.0", *rows[15:]]))
    assert [(f.code, f.rows) for f in table.findings] == [("total-level", (15, 16))]


@pytest.mark.parametrize("count", [3, 12, 25, 30_000])
@pytest.mark.parametrize(
    ("label", "summary"),
    [("Total", sum), ("Mean", statistics.mean), ("SD", statistics.stdev), ("", sum), ("", statistics.mean)],
)
def test_a_summary_at_the_foot_is_never_fitted_in_silence(count, label, summary):
    columns = simulated(random.Random(count), count, 1, 2)
    data = [line(f"S{row}", values, 1) for row, values in enumerate(zip(*columns, strict=True))]
    table = read("¶".join(["g,x,y", *data, line(label, map(summary, columns), 2)]))
    assert (*table.left_out, *asked(table)) == (count,)


@pytest.mark.parametrize("name", ["S{}", "{}"])
def test_rows_above_a_mean_are_found_though_they_hardly_change_it(name):
    (values,) = simulated(random.Random(1), 30_000, 2, 1)
    data = [line(name.format(row), [value], 2) for row, value in enumerate(values)]
    summaries = {"Keskpunkt": statistics.median, "SD": statistics.stdev, "Mean": statistics.mean}
    extra = [line(label, [summary(values)], 2) for label, summary in summaries.items()]
    table = read("¶".join(["g,y", *data, *extra]))
    assert (table.left_out, asked(table)) == ((30_000, 30_001, 30_002), ())


@pytest.mark.parametrize("label", ["Total", "site {} Total", "Kokku"])
def test_subtotals_are_found_in_a_long_table(label):
    draw, lines = random.Random(3), ["site,cents"]
    for site in range(42):
        values = [draw.randrange(1000) for _ in range(499)]
        lines += [*(f"site {site},{value}" for value in values), f"{label.format(site)},{sum(values)}"]
    assert read("¶".join(lines)).left_out == tuple(range(499, 21_000, 500))


def test_unlabeled_summaries_are_asked_about_in_a_long_table():
    draw = random.Random(4)
    values = [round(draw.uniform(0, 90), 4) for _ in range(21_000)]
    summaries = [round(summary(values), 4) for summary in (statistics.mean, statistics.median, min, max)]
    assert asked(read("¶".join(map(str, ["y", *values, *summaries])))) == (21_000, 21_001, 21_002, 21_003)


def test_bare_numbers_under_an_empty_line_are_asked_about():
    table = read(f"x,y¶{BARE}¶¶1.61,5.88¶0.12,0.53")
    assert (table.left_out, [(f.code, f.rows) for f in table.findings]) == ((), [("rows-apart", (5, 6))])


def test_a_question_follows_a_stack_and_ends_with_its_answer():
    table = read(f"g,x,y¶{NAMED}¶Total,19.3,58.5")
    assert asked(corrected(table, Corrections(stack=Stack(("x", "y"), "z")))) == (5, 11)
    assert asked(corrected(table, Corrections(left_out=(5,)))) == ()


SUMMARIES = [
    sum,
    statistics.mean,
    statistics.median,
    statistics.stdev,
    lambda values: statistics.stdev(values) / len(values) ** 0.5,
    min,
    max,
]
NAMES = ["Ann", "Bo", "Max", "SD", "Eve", "N", "Min", "Gus", "Ida", "Jo", "Kim", "All"]


def simulated(draw, rows, digits, width):
    """Columns of numbers, in half of the tables sorted."""
    scale = draw.choice([2, 10, 300])
    columns = [[round(draw.uniform(0, scale), digits) for _ in range(rows)] for _ in range(width)]
    return [sorted(column) for column in columns] if draw.random() < 0.5 else columns


def line(label, values, digits):
    return ",".join([*([] if label is None else [label]), *(f"{value:.{digits}f}" for value in values)])


def test_no_row_of_a_clean_table_is_dropped():
    draw, questions = random.Random(9), 0
    for _ in range(2000):
        rows, digits = draw.randint(2, 12), draw.choice([0, 1, 2])
        columns = simulated(draw, rows, digits, draw.randint(1, 3))
        labels = draw.choice(
            [
                [None] * rows,
                [f"S{row}" for row in range(rows)],
                [f"S{row}" for row in range(rows - 1)] + ["Control"],
                draw.sample(NAMES, rows),
                [draw.choice(["a", "b", "c"]) for _ in range(rows)],
            ]
        )
        header = ",".join(["g"] * (labels[0] is not None) + ["x", "y", "z"][: len(columns)])
        lines = [line(label, values, digits) for label, *values in zip(labels, *columns, strict=True)]
        table = read("¶".join([header, *lines]))
        assert (table.rows, table.left_out) == (rows, ()), lines
        questions += bool(asked(table))
    assert questions < 60


def test_summaries_with_unknown_labels_are_left_out():
    draw = random.Random(10)
    for _ in range(400):
        rows = draw.randint(5, 40)
        columns = simulated(draw, rows, 2, draw.randint(2, 3))
        chosen = [draw.choice(SUMMARIES[:2]), *draw.sample(SUMMARIES[2:], draw.randint(0, 4))]
        draw.shuffle(chosen)
        labels = draw.choice([["Kokku", "Keskmine", "Hälve", "Vähim", "Suurim"], [""] * 5])
        data = [line(f"S{row}", values, 2) for row, values in enumerate(zip(*columns, strict=True))]
        extra = [
            line(label, map(summary, columns), 4) for label, summary in zip(labels, chosen, strict=False)
        ]
        header = ",".join("gxyz"[: len(columns) + 1])
        is_first = draw.random() < 0.3
        table = read("¶".join([header, *(extra + data if is_first else data + extra)]))
        start = 0 if is_first else rows
        assert table.left_out == tuple(range(start, start + len(extra))), extra
