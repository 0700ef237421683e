import re

import pytest
import requests
from playwright.sync_api import expect

from tests import data
from tests.data import MARKUP
from tests.harness import Server

pytestmark = pytest.mark.xdist_group("server")
BOUNDARY = "[data-figure=boundary]"
expect.set_options(timeout=30_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def drop(page, table, name="table.csv"):
    page.set_input_files(
        "input[type=file]", {"name": name, "mimeType": "text/csv", "buffer": table.to_csv(index=False).encode()}
    )


def draw_all(page):
    for details in page.locator("details.more").all():
        details.evaluate("details => details.open = true")
    for figure in page.locator("[data-figure]:visible").all():
        figure.scroll_into_view_if_needed()
        expect(figure).to_have_attribute("data-drawn", "")


def test_from_the_printed_link_to_a_shared_plot(new_page, tmp_path):
    with Server(tmp_path / "home") as server:
        page = new_page()
        page.goto(re.search(r"http\S+/join/\S+", server.log.read_text())[0])
        for name, value in {"username": "first", "password1": "plum-orbit-42", "password2": "plum-orbit-42"}.items():
            page.fill(f"[name={name}]", value)
        press(page, "Continue")
        page.wait_for_url(f"{server.url}/")
        drop(page, data.moons())
        expect(page.get_by_label("Column to predict")).to_have_value("label")
        press(page, "Train")
        page.wait_for_selector(f"{BOUNDARY}[data-drawn]")
        expect(page.locator("#verdict")).to_contain_text("On 40 test rows it is right")
        expect(page.locator(BOUNDARY)).to_contain_text("Support vector, inside")
        page.get_by_text("Inside the model").click()
        expect(page.get_by_role("heading", name="What it chose")).to_be_visible()
        press(page, "Share")
        press(page, "Create link")
        link = page.input_value("#link")

        visitor = new_page()
        visitor.goto(link)
        draw_all(visitor)
        expect(visitor.get_by_role("button", name="Train")).to_have_count(0)
        press(page, "Revoke link")
        expect(page.get_by_role("button", name="Create link")).to_be_visible()
        assert requests.get(link).status_code == 404

        page.goto(f"{server.url}/admin/")
        press(page, "Invite a teammate")
        assert "Create your account" in requests.get(page.input_value("#invitation")).text


def test_a_sample_its_shading_and_its_support_vectors(page):
    page.get_by_role("button", name="Two clouds").click()
    page.wait_for_selector(f"{BOUNDARY}[data-drawn]")
    expect(page.locator("#vectors")).to_contain_text("3 support vectors")
    shading_under_points = """plot => {
        const regions = [...plot.querySelectorAll(".contourfill path")];
        return [...plot.querySelectorAll(".scatterlayer .trace")].slice(1, 3).map(trace => {
            const point = trace.querySelector(".point"), { e, f } = point.transform.baseVal[0].matrix;
            const under = regions.filter(region => region.isPointInFill(new DOMPoint(e, f)));
            return [point, ...under].map(shape => shape.style.fill.match(/\\d+/g).slice(0, 3).join());
        });
    }"""
    colours = page.locator(BOUNDARY).evaluate(shading_under_points)
    assert len(colours) == 2 and all(under == [own] for own, *under in colours)

    page.get_by_text("Inside the model").click()
    row = page.locator("[data-row]").first
    row.click()
    expect(page.locator(f"{BOUNDARY} .annotation")).to_have_text(f"Row {row.inner_text()}")
    page.wait_for_timeout(600)  # the page scrolls smoothly to the plot
    ring = page.locator(f"{BOUNDARY} .scatterlayer .trace").first.locator(".point").last.bounding_box()
    page.mouse.click(ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2, delay=50)
    expect(page.locator("#vectors .picked")).to_have_count(1)
    press(page, "Row")
    expect(page.locator("#vectors [aria-sort=ascending]")).to_contain_text("Row")
    page.locator(f"{BOUNDARY} .plot").hover()
    with page.expect_download() as download:
        page.locator(f"{BOUNDARY} [data-title='Save as PNG']").click()
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_markup_stays_text_through_views_predictions_and_the_offline_report(page, new_page, tmp_path):
    table = data.mixed(classes=3).assign(label=lambda t: t.label + MARKUP).rename(columns={"x1": MARKUP})
    drop(page, table, f"{MARKUP}.csv")
    page.get_by_label("Solver").select_option("scw1")
    expect(page.locator("[name='parameters.eta']")).to_be_visible()
    press(page, "Train")
    page.wait_for_selector("#verdict")
    draw_all(page)
    expect(page.locator(f"{BOUNDARY} .legend")).to_contain_text(data.A + MARKUP)
    points = page.locator(f"{BOUNDARY} .point").count()
    page.get_by_role("checkbox", name="Test rows").uncheck()
    expect(page.locator(f"{BOUNDARY} .point")).not_to_have_count(points)
    page.get_by_label("Class", exact=True).select_option(data.B + MARKUP)
    page.get_by_label("Against").select_option(data.C + MARKUP)
    expect(page.locator(f"{BOUNDARY} figcaption")).to_contain_text("this pair")
    page.get_by_label("View").select_option("slice")
    expect(page.locator(f"{BOUNDARY} figcaption")).to_contain_text("agrees with the real prediction")
    page.locator("[data-figure=replay] .slider-rail-touch-rect").click(position={"x": 2, "y": 10}, force=True)
    expect(page.locator("[data-figure=replay]")).to_contain_text(re.compile(r"Rows learned: 1(?!60)"))
    press(page, "Try one row")
    page.get_by_role("dialog").get_by_label(MARKUP).fill("70")
    press(page, "Predict")
    expect(page.locator("#answer")).to_contain_text(re.compile("<img.*probability.*<img", re.DOTALL))
    expect(page.locator("#answer")).not_to_contain_text("confidence")
    page.keyboard.press("Escape")
    assert page.locator("img").count() == 0

    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="This page").click()
    download.value.save_as(report := tmp_path / "report.html")
    offline = new_page(offline=True)
    offline.goto(report.as_uri())
    draw_all(offline)
    assert offline.locator("img").count() == 0

    drop(page, table.drop(columns="label"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert len(download.value.path().read_text().splitlines()) == 201


def test_tune_retrain_compare_and_delete(page, server):
    page.goto(page.lab.upload(data.moons()).url)
    page.get_by_label("Solver").select_option("smo")
    expect(page.locator("[name='parameters.C']")).to_be_visible()
    expect(page.locator("[name='parameters.degree']")).to_be_hidden()
    press(page, "Tune")
    page.get_by_role("link", name="Open the best model").click()
    press(page, "Train again")
    page.locator("[name='parameters.kernel']").select_option("linear")
    press(page, "Train")
    expect(page.locator(".heading")).to_contain_text("kernel linear")
    page.goto(f"{server.url}/runs/")
    for box in page.locator("[name=runs]").all():
        box.check()
    press(page, "Compare ticked")
    page.wait_for_selector("[data-figure^=boundary]")
    draw_all(page)
    expect(page.locator("table")).to_contain_text("kernel rbf")
    press(page, "Edit")
    press(page, "Delete")
    expect(page.get_by_role("status")).to_contain_text("Deleted")


def test_live_progress_a_growing_curve_and_cancel(page):
    run = page.lab.upload(data.noise(20_000, 100)).train("scw1", epochs=1000, wait=False)
    page.goto(run.url)
    expect(page.locator("[data-figure=online-accuracy] .scatterlayer .js-line").first).to_be_attached()
    press(page, "Cancel")
    expect(page.get_by_text("This was cancelled.")).to_be_visible()

    stream = page.lab.create_stream("arow", target="label", classes=[data.A, data.B])
    page.goto(stream.url)
    stream.learn(data.frame(1234))
    expect(page.locator(".verdict")).to_contain_text("1,234")
    expect(page.locator("[data-figure=online-accuracy] .scatterlayer .js-line").first).to_be_attached()


def test_no_page_overflows_a_phone(page, server):
    dataset = page.lab.upload(data.mixed())
    pages = ["", "datasets/", "runs/", "streams/", "streams/new/", "solvers/", "api/", "account/"]
    page.set_viewport_size({"width": 375, "height": 800})
    page.emulate_media(color_scheme="dark")
    for url in [dataset.url, dataset.train("smo").url, *(f"{server.url}/{path}" for path in pages)]:
        page.goto(url)
        draw_all(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 375, url


def test_a_solver_s_tags_stay_clear_of_its_description_on_a_phone(page, server):
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(f"{server.url}/solvers/")
    for card in page.locator("section.card").all():
        tags = card.locator(".aside").bounding_box()
        assert tags["y"] + tags["height"] <= card.locator("p").bounding_box()["y"]
