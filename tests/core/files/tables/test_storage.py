import io
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.base.findings import InputError
from core.files.data import read_pasted_table
from core.files.tables.storage import load_table, write_table
from core.tables.table import Table

READ = read_pasted_table("Title\nx,g,day\n0.1,b,2024-01-02\n1o,,\n-0.0,a,2024-01-03\n5e-324,a,\nTotal,,\n")
TABLE = Table(READ.columns, READ.rows, (4,), READ.findings, READ.layout, ("One", "Two"))


def members():
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        write_table(archive, TABLE)
        return {name: archive.read(name) for name in archive.namelist()}


def load(contents):
    with zipfile.ZipFile(io.BytesIO(), "w") as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
        return load_table(archive)


def summary(table):
    columns = [
        (c.name, c.kind, c.texts, [None if a is None else a.tobytes() for a in (c.numbers, c.codes)])
        for c in table.columns
    ]
    return columns, table.rows, table.left_out, table.findings, table.layout, table.sheets


def test_a_table_comes_back_bit_for_bit():
    loaded = load(members())
    assert summary(loaded) == summary(TABLE)
    assert not loaded.columns[0].numbers.flags.writeable


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("0.numbers", lambda data: data[:-8]),
        ("0.numbers", lambda data: data + data),
        ("0.numbers", lambda data: np.float64("inf").tobytes() + data[8:]),
        ("0.codes", lambda data: bytes(len(data))),
        ("1.codes", lambda data: np.full(5, 2, "<i4").tobytes()),
        ("table.json", lambda data: data.replace(b'"rows":5', b'"rows":1000000000')),
        ("table.json", lambda data: data.replace(b'"left_out":[4]', b'"left_out":[5]')),
        ("table.json", lambda data: data.replace(b'["a","b"]', b'["b","a"]')),
        ("table.json", lambda data: data.replace(b'"text"', b'"number"')),
    ],
)
def test_damage_is_refused(name, damage):
    contents = members()
    contents[f"table/{name}"] = damage(contents[f"table/{name}"])
    with pytest.raises(InputError, match="damaged"):
        load(contents)


@given(st.sampled_from(sorted(members())), st.integers(0, 999), st.binary(max_size=3))
def test_a_mutated_member_gives_a_table_or_a_message(name, place, replacement):
    contents = members()
    place %= len(contents[name])
    contents[name] = contents[name][:place] + replacement + contents[name][place + 1 :]
    try:
        table = load(contents)
    except InputError as error:
        assert "damaged" in str(error)
    else:
        assert all(len(column.missing) == table.rows for column in table.columns)
