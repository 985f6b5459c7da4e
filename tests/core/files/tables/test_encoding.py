"""Each file is written in a known encoding, and must give back the names that were written."""

import locale

import pytest

from core.base.findings import InputError
from core.files import data
from core.files.data import read_table
from core.files.disk import decode
from core.tables.table import Layout


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "getencoding", lambda: "UTF-8")

    def read(text, written_in, asked=""):
        (path := tmp_path / "a.csv").write_bytes(text.encode(written_in))
        return read_table(path, Layout(encoding=asked))

    return read


@pytest.mark.parametrize(
    ("name", "code_page"), [("表面", "shift_jis"), ("Длина", "cp1251"), ("Łódź", "cp1250")]
)
def test_a_code_page_is_named_or_is_the_computers_own(read, monkeypatch, name, code_page):
    text = f"{name},y\n1,2\n3,4\n"
    table = read(text, code_page, code_page)
    assert (table.columns[0].name, table.layout.encoding, table.findings) == (name, code_page, ())
    monkeypatch.setattr(locale, "getencoding", lambda: code_page)
    table = read(text, code_page)
    assert table.columns[0].name == name
    assert code_page in table.findings[0].problem and "--encoding" in table.findings[0].remedy
    assert read(text, "utf-8").columns[0].name == name


@pytest.mark.parametrize("asked", ["klingon", "base64", "rot13", "zlib", "a\0b"])
def test_only_an_encoding_of_text_can_be_named(read, asked):
    with pytest.raises(InputError, match="is not an encoding of text"):
        read("x,y\n1,2\n", "utf-8", asked)


@pytest.mark.parametrize("asked", ["utf-8", "ascii", "utf-16", ""])
def test_bytes_that_do_not_fit_are_refused(read, asked):
    with pytest.raises(InputError, match=f"not {asked}.*--encoding"):
        read("温度、,y\n1,2\n", "shift_jis", asked)


@pytest.mark.parametrize("written_in", ["utf-8", "utf-16", "cp1252"])
@pytest.mark.parametrize("shift", range(8))
def test_the_first_accent_may_come_late_and_anywhere(read, monkeypatch, written_in, shift):
    monkeypatch.setattr(data, "_SAMPLE_BYTES", 64)
    text = "g,y\n" + "plain,1\n" * 23 + "a" * shift + "Besançon €,2\n" + "plain,3\n" * 20
    assert "a" * shift + "Besançon €" in read(text, written_in).columns[0].texts


@pytest.mark.parametrize(
    "text", ["x,y\n1,−2\n", "╔═╦═╗\n║1║2║\n╚═╩═╝", "\x1b[1mx\x1b[0m,\x1b[1my\x1b[0m\n1,2\n"]
)
@pytest.mark.parametrize("end", ["", "\n"])
def test_odd_text_in_utf_8_stays_as_it_is(text, end):
    assert decode((text + end).encode()) == text + end


def test_utf_16_without_its_mark(read):
    assert read("x,y\r\n1,2.5\r\n3,4\r\n", "utf-16-le").columns[1].numbers.tolist() == [2.5, 4]
    assert read("µg,Δ\n1,2\n3,4\n", "utf-16-le", "utf-16-le").columns[1].name == "Δ"


@pytest.mark.parametrize("written_in", ["utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["µg", "Длина", "温度"])
def test_wide_text_needs_no_option(read, written_in, name):
    table = read(f"{name}\ty\r\n1\t2.5\r\n3\t4\r\n", written_in)
    assert (table.columns[0].name, table.columns[1].numbers.tolist(), table.findings) == (name, [2.5, 4], ())


@pytest.mark.parametrize("last", ["2", "25"])
def test_another_code_page_is_not_taken_for_utf_16(read, last):
    with pytest.raises(InputError, match="--encoding"):
        read(f"温度、,y\n1,{last}\n", "shift_jis")
