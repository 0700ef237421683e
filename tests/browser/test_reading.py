import pytest
from playwright.sync_api import expect

from tests import data
from tests.browser.test_flows import press
from tests.tables.test_formats import GRID, xlsx

pytestmark = pytest.mark.xdist_group("server")


def drop(page, content, name="table.csv"):
    page.set_input_files("input[type=file]", {"name": name, "mimeType": "text/csv", "buffer": content})


def test_each_fault_of_a_file_is_mended_by_one_click(page):
    table = data.moons().round(3)
    table.loc[::20, "width"] = -9999
    drop(page, (table.to_csv(index=False) + f"größe\n{data.MARKUP}\n500,<0.1,up\n").encode("cp1252"))
    expect(page.get_by_role("alert")).to_contain_text("Line 202 has 1 cell where the table has 3: “größe”")
    press(page, "Leave them all out")
    press(page, "Read the words as missing")
    page.get_by_label("Solver").select_option("arow")
    expect(page.locator("[name='parameters.r']")).to_be_visible()
    press(page, "Read -9999 as missing in width")
    expect(page.locator(".notes")).to_contain_text("“-9999.0” (10)")
    expect(page.get_by_label("Solver")).to_have_value("arow")

    page.get_by_text("Read as cp").click()
    page.get_by_label("In width, also -9999").uncheck()
    press(page, "Read again")
    expect(page.get_by_role("button", name="Read -9999")).to_be_visible()
    assert page.lab.datasets()[0].rows == 201


def test_choosing_a_sheet(page):
    drop(page, xlsx(first=GRID, second=GRID[:21]), "book.xlsx")
    page.get_by_text("Read as a workbook").click()
    page.get_by_label("Sheet").select_option("second")
    press(page, "Read again")
    expect(page.locator(".heading")).to_contain_text("20 rows")
