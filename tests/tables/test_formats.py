"""One table in each format."""

import datetime
import gzip
import io
import zipfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt

from tests.data import read
from tests.tables.test_exports import BODY, TABLE, same_table
from webapp.errors import UserError

GRID = [list(TABLE), *TABLE.to_numpy().tolist()]
CSV = TABLE.to_csv(index=False)


def saved(save):
    save(out := io.BytesIO())
    return out.getvalue()


def zipped(members):
    def save(out):
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return saved(save)


def xlsx(**sheets):
    book = openpyxl.Workbook(write_only=True)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return saved(book.save)


def xls(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("plants")
    for at, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(at + 2, column + 1, cell)
    return saved(book.save)


def ods(rows):
    def cell(value):
        kind = (
            'office:value-type="string"'
            if isinstance(value, str)
            else f'office:value-type="float" office:value="{value}"'
        )
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = "".join(f"<table:table-row>{''.join(map(cell, row))}</table:table-row>" for row in rows)
    sheet = f'<office:spreadsheet><table:table table:name="plants">{table}</table:table></office:spreadsheet>'
    body = f"<office:body>{sheet}</office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


ARFF = """% plants
@RELATION p
@attribute höhe\tinteger [0,2000] % in cm
@attribute 'soil' string
@attribute grew {well, badly}
@data
"""
COVER = [["Report", "Q1"], ["Author", "The lab"], ["Status", "Draft"]]
FORMATS = {
    "xlsx": xlsx(cover=COVER, plants=[["Plants, first quarter"], [], *GRID]),
    "xls": xls(GRID),
    "ods": ods(GRID),
    "parquet": TABLE.astype({"soil": "category"}).to_parquet(),
    "arff": ARFF + BODY,
    "zip": zipped({"data/": "", "data/plants.csv": CSV, "README.txt": "Read me", "__MACOSX/._plants.csv": "x"}),
    "a zipped workbook": zipped({"plants.xlsx": xlsx(plants=GRID)}),
    "gzipped arff": gzip.compress((ARFF + BODY).encode()),
}


@pytest.mark.parametrize("name", FORMATS)
def test_it_is_the_same_table(name):
    same_table(FORMATS[name])


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "arff"])
def test_a_file_cut_short_is_named_as_damaged(name):
    with pytest.raises(UserError, match=r"damaged|cannot be opened"):
        read(FORMATS[name][: len(FORMATS[name]) // 3])


def test_a_sheet_or_a_member_can_be_chosen():
    book = xlsx(old=[["a", "b"], *[[1, "x"]] * 20], new=GRID)
    archive = zipped({"a.csv": "a,b\n1,x\n", "b.csv": CSV})
    assert "also has “new”" in read(book)[0].notes[0]
    same_table(book, sheet="new")
    same_table(archive, sheet="b.csv")
    for content, options, choices in [(book, {"sheet": "nope"}, ["old", "new"]), (archive, {}, ["a.csv", "b.csv"])]:
        with pytest.raises(UserError) as refusal:
            read(content, **options)
        assert refusal.value.sheets == choices


def test_a_table_is_not_taken_for_a_licence_nor_a_torn_archive_for_a_full_disk():
    same_table(archive := zipped({"licenses.csv": CSV, "LICENSE": "Free"}))
    with pytest.raises(UserError, match="damaged"):
        read(archive[:40] + archive[42:])


def test_a_workbook_s_own_types():
    names = ["day", "start", "phone", "paid", "exact", "typed", "ratio"]
    rows = [
        [
            datetime.date(2026, 1, 13 + at),
            datetime.time(at, 30),
            14155550000 + at,
            at < 4,
            1.234,
            f"{at},5",
            "#DIV/0!" if at == 2 else 0.5,
        ]
        for at in range(12)
    ]
    found, table = read(xlsx(sheet=[names, *rows]))
    assert [table.column(name)[2].as_py() for name in names] == [
        "2026-01-15",
        2.5,
        14155550002,
        "TRUE",
        1.234,
        2.5,
        None,
    ]
    assert found.preview[0][2] == "14155550000" and "#DIV/0!" in found.notes[-1]


def test_arff_s_sparse_rows_dates_and_nominal_digits():
    head = '@relation r\n@attribute x real\n@attribute day date "yyyy-MM-dd"\n@attribute y {0,1}\n@data\n'
    found, table = read(head + "{0 2.5, 1 2024-01-31}\n?,2024-02-13,1\n")
    assert [each.type for each in found.columns] == ["number", "date", "category"]
    assert (table.column("x").to_pylist(), table.column("y").to_pylist()) == ([2.5, None], ["0", "1"])
    with pytest.raises(UserError, match=r"ARFF .* line 6"):
        read(head + "1,2024-01-31,7\n")


def test_libsvm_s_query_numbers_are_no_feature():
    found, table = read("1 qid:7 1:0.5 2:3 # a note\n-1 qid:8 2:4\n")
    assert [table.column(name).to_pylist() for name in table.columns] == [[1, -1], [0.5, 0], [3, 4]]
    assert "qid" in found.notes[0]


@pytest.mark.parametrize(
    "make",
    [
        lambda: zipped({"big.csv": b"1,2\n" * 14_000_000}),
        lambda: zipped({"xl/workbook.xml": b" " * 56_000_000}),
        lambda: saved(lambda out: pq.write_table(pa.table({"x": pa.repeat("x" * 1000, 56_000)}), out)),
    ],
    ids=["zip", "workbook", "parquet"],
)
def test_the_size_limit_holds_after_unpacking(make):
    with pytest.raises(UserError, match="limit of 50 MB"):
        read(make())
