from decimal import Decimal

import pytest

from core.base.findings import InputError
from core.text.calculator import UnclearLogarithm, calculate
from core.text.numbers import AmbiguousNumber, NumberError, UnfinishedNumber, read_count, read_number


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("12.5", "12.5"),
        (" 12,5 ", "12.5"),
        ("−1,5e-3", "-0.0015"),
        ("2.593", "2.593"),
        ("0,827", "0.827"),
        ("1,234.5", "1234.5"),
        ("1.234,5", "1234.5"),
        ("1\u202f234,5", "1234.5"),
        ("1'234'567", "1234567"),
        ("1,000,000", "1000000"),
        ("12,34,567", "1234567"),
        (".5", "0.5"),
        ("1.5×10^3", "1500"),
        ("１２", "12"),
    ],
)
def test_numbers_as_people_type_them(text, value):
    assert read_number(text).value == Decimal(value)


@pytest.mark.parametrize("text", ["abc", "nan", "inf", "1,2,3", "12.03.2024", "10²", "1_000", "1e999", "1 2"])
def test_other_text_is_no_number(text):
    with pytest.raises(NumberError, match=r"not a number|outside the range"):
        read_number(text)


@pytest.mark.parametrize("text", ["", "-", ".", "1e", "1.5e-"])
def test_the_start_of_a_number_is_unfinished(text):
    with pytest.raises(UnfinishedNumber):
        read_number(text)


def test_an_ambiguous_mark_is_asked_about_and_the_answer_settles_it():
    with pytest.raises(AmbiguousNumber, match=r"1\.234 or 1234"):
        read_number("1,234")
    with pytest.raises(AmbiguousNumber, match="20 or 20000"):
        read_count("20.000")
    assert read_number("1,234", ",").value == Decimal("1.234")
    assert read_number("1,234", ".").value == 1234
    assert read_count("20.000", ",") == 20_000


def test_a_count_is_whole():
    assert read_count("1e6") == 1_000_000
    with pytest.raises(NumberError, match="not a whole number"):
        read_count("20.5")


def test_trailing_zeros_are_digits():
    assert read_number("0.90").half_unit == Decimal("0.005")
    assert read_number("1.2e3").half_unit == 50


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("20*ln(0.9)", -2.107210313),
        ("=20 LN(90/100)", -2.107210313),
        ("20 × ln 0,9 + ln 20", 0.888521960),
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("2(3+4)", 14),
        ("log10(1000)", 3),
        ("2.36² × 18", 100.2528),
    ],
)
def test_the_calculator(text, value):
    assert float(calculate(text)) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize(
    "text", ["1/0", "ln(-1)", "ln 0", "9^9^9^9", "(1", "1 +", "__import__('os')", "(" * 200]
)
def test_the_calculator_refuses_with_a_message(text):
    with pytest.raises(InputError):
        calculate(text)


def test_log_asks_whether_ln_was_meant():
    with pytest.raises(UnclearLogarithm, match="ln"):
        calculate("20*log(0.9)")
