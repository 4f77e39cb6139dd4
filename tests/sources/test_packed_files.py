"""Encodings, archives, and the limits that keep a small file from taking much memory or time."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

import scoreline as sl
from scoreline.errors import DataError
from scoreline.sources import limits, load_table
from scoreline.sources.sheets.files import decode

TEXT = b"date,home,away,score\n2024-03-02,A,B,2-1\n"


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def workbook(*far):
    data = io.BytesIO()
    with xlsxwriter.Workbook(data) as book:
        sheet = book.add_worksheet()
        for n, line in enumerate(TEXT.decode().split()):
            sheet.write_row(n, 0, line.split(","))
        for row, column in far:
            sheet.write(row, column, "x")
    return data.getvalue()


def test_valid_utf8_is_read_as_utf8():
    rng = random.Random(1)
    for _ in range(300):
        start = rng.choice([0xA1, 0x100, 0x400, 0x600, 0x4E00, 0xAC00, 0x1F600])
        name = "".join(chr(start + rng.randrange(80)) for _ in range(rng.randint(1, 5)))
        text = TEXT.decode() * rng.choice([1, 1, 9, 6000]) + name + rng.choice(["", "\n"])
        assert decode(text.encode(), "a.csv") == text
    for text in ("[" * 50, "a\x1b$Bb", "<meta charset='cp1252'>é"):
        assert decode(text.encode(), "a.csv") == text


def test_gzipped_files(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT))
    (tmp_path / "b.zip").write_bytes(
        zipped({"b.csv.gz": gzip.compress(TEXT), "c.xlsx": workbook()})
    )
    assert sl.inspect(tmp_path).files["matches"].to_list() == [1, 1, 1]
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT)[:-9])
    with pytest.raises(DataError, match="cannot be unpacked"):
        sl.read(tmp_path)


def test_one_limit_holds_for_all_that_a_file_unpacks_to(sheets, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 3 * len(TEXT) * 100)
    with pytest.raises(DataError, match="unpacks to"):
        sheets(zipped({f"{n}.csv.gz": gzip.compress(TEXT * 100) for n in range(4)}))


def test_any_kind_of_file_gives_a_table():
    records = json.dumps({"bets": [{"date": "2024-03-02", "score": "2-1"}]}).encode()
    for data in (TEXT, gzip.compress(TEXT), workbook(), records):
        assert load_table(data, "bets", ["date", "score"]).frame["score"].to_list() == ["2-1"]


OVER_THE_LIMIT = {
    "far.xlsx": (lambda: workbook((1_048_575, 16_383)), "empty cells"),
    "inner.zip": (lambda: zipped({"a.xlsx": workbook((1_048_575, 16_383))}), "empty cells"),
    "far.ods": (
        lambda: zipped(
            {
                "content.xml": "<office:document-content><table:table><table:table-row "
                'table:number-rows-repeated="1000000"><table:table-cell office:value-type="float" '
                'table:number-columns-repeated="1000"/></table:table-row></table:table>'
                "</office:document-content>"
            }
        ),
        "empty cells",
    ),
    "nested.zip": (lambda: zipped({"a.xlsx": zipped({"b.xlsx": zipped({})})}), "inside an archive"),
    "nested.gz": (lambda: gzip.compress(gzip.compress(TEXT)), "inside an archive"),
    "large.gz": (lambda: gzip.compress(bytes(2**24)) * 40, "over the limit"),
    "lists.json": (lambda: b"[" * 100_000 + b"]" * 100_000, "nested more than"),
    "objects.json": (lambda: b'{"data":' * 500 + b"1" + b"}" * 500, "nested more than"),
    "keys.json": (
        lambda: json.dumps([{"home": "A", "away": "B", f"k{n}": 1} for n in range(9000)]).encode(),
        "columns",
    ),
    "empty.csv": (lambda: b"date,home,away" + b",x" * 1900 + b"\n" * 900_000, "empty cells"),
    "year.csv": (lambda: TEXT.replace(b"2024", b"9999"), "not a date"),
}
REFUSALS = """
import sys
import scoreline as sl

for path in sys.argv[1:]:
    try:
        sl.read(path)
    except sl.DataError as error:
        print(error)
"""
CAPPED = "ulimit -d 2000000; ulimit -t 30"  # KiB of memory, and seconds of processor time


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path):
    for name, (make, _) in OVER_THE_LIMIT.items():
        (tmp_path / name).write_bytes(make())
    command = ["sh", "-c", f'{CAPPED}; exec "$@"', "sh", sys.executable, "-c", REFUSALS]
    paths = [tmp_path / name for name in OVER_THE_LIMIT]
    done = subprocess.run([*command, *paths], capture_output=True, text=True, check=True)
    messages = done.stdout.splitlines()
    for message, (name, (_, cause)) in zip(messages, OVER_THE_LIMIT.items(), strict=True):
        assert name in message and cause in message
