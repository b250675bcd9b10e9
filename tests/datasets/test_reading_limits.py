"""Large files are refused before they are read, and a wide range of categories stays small."""

import tracemalloc
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from elmlab import make_preprocessor, read_dataset
from elmlab.datasets import cells, formats


@pytest.fixture
def peak_bytes():
    tracemalloc.start()
    yield lambda: tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()


def test_a_large_file_is_refused_unread(tmp_path, peak_bytes):
    path = tmp_path / "large.csv"
    with path.open("wb") as stream:
        stream.truncate(cells.MAX_BYTES + 1)
    with pytest.raises(ValueError, match="the limit is 200 MB"):
        read_dataset(path)
    assert peak_bytes() < 1e6


def test_a_small_file_needs_little_memory(saved, peak_bytes):
    read_dataset(saved("x,label\n" + "1.5,a\n2.5,b\n" * 5))
    assert peak_bytes() < 1e7


def test_a_workbook_is_measured_unpacked(saved, monkeypatch):
    monkeypatch.setattr(formats, "MAX_BYTES", 100_000)
    with ZipFile(stream := BytesIO(), "w", ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(200_000))
    with pytest.raises(ValueError, match="unpacks to 0.2 MB"):
        read_dataset(saved(stream.getvalue()))


@pytest.mark.parametrize("form", ["csv", "arff", "xlsx"])
@pytest.mark.parametrize(("what", "limit"), [("rows", 10), ("columns", 2), ("cells", 30)])
def test_each_format_has_the_same_limits(saved, xlsx, monkeypatch, form, what, limit):
    monkeypatch.setattr(cells, f"MAX_{what.upper()}", limit)
    content = {
        "csv": "1,2,3\n" * 20,
        "arff": "".join(f"@attribute {name} real\n" for name in "abc") + "@data\n" + "{}\n" * 20,
        "xlsx": xlsx(data=[[1, 2, 3]] * 20),
    }
    with pytest.raises(ValueError, match=f"limit of {limit} {what}"):
        read_dataset(saved(content[form]))


def test_thousands_of_categories_do_not_become_thousands_of_columns(with_column):
    X, _ = read_dataset(with_column(f"town{i // 2}" for i in range(6_000)))
    assert X["x"].nunique() == 3_000
    assert make_preprocessor().fit_transform(X).shape == (6_000, 31)
