import pandas as pd
import pytest
from playwright.sync_api import expect

from tests import data
from tests.browser.test_flows import BOUNDARY, draw_all, drop, press
from tests.harness import ROOT, Server

pytestmark = pytest.mark.xdist_group("server")
MARKED = "figure => figure.querySelector('.plot').data.at(-1).x[0]"


def press_a_point(page, side):
    """The rightmost one, which nothing covers once the other side is hidden."""
    page.locator(f"[data-part]:not([data-part={side}])").uncheck()
    place = """plot => {
        const points = plot.data.filter(trace => trace.visible && trace.hovertemplate)
            .flatMap(trace => trace.x.map((x, at) => [x, trace.y[at], trace.customdata[at]]));
        const [x, y, row] = points.sort((a, b) => b[0] - a[0])[0];
        const { xaxis, yaxis } = plot._fullLayout;
        return [xaxis._offset + xaxis.d2p(x), yaxis._offset + yaxis.d2p(y), row];
    }"""
    plot = page.locator(f"{BOUNDARY} .plot")
    x, y, row = plot.evaluate(place)
    plot.hover(position={"x": x, "y": y}, force=True)
    page.wait_for_timeout(200)
    plot.click(position={"x": x, "y": y}, delay=50, force=True)
    return row


def test_from_a_churn_file_to_a_ranked_call_list_with_reasons(page):
    table = data.churn()
    drop(page, table, "churn.csv")
    press(page, "Train")
    page.wait_for_selector("[data-response][data-drawn]")
    for first_screen in ("#verdict", f"{BOUNDARY} .plot", ".ranked", "[data-opens=predict]", "[data-opens=again]"):
        expect(page.locator(first_screen)).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_text("Duality gap", exact=False).first).to_be_hidden()
    page.locator(".ranked").get_by_text("contract").click()
    expect(page.locator("[data-response]:visible")).to_contain_text("one year")

    gains = page.locator("[data-figure=gains]")
    page.get_by_text("Costs", exact=True).click()
    page.get_by_label("Missing a yes costs").fill("4")
    expect(page.locator("#outcome")).to_contain_text("probability of 20%")
    (run,) = page.lab.runs()
    cut = run.cut(threshold=0.2)
    expect(page.locator("#outcome")).to_contain_text(f"flags {cut['flagged']} of the 300 test rows")
    page.wait_for_function(
        f"({MARKED})(document.querySelector('[data-figure=gains][data-drawn]')) == {cut['flagged'] / 300}"
    )
    page.get_by_role("button", name="Save this cut").dblclick()
    expect(page.locator("#outcome")).to_contain_text("Saved")
    page.reload()
    expect(page.get_by_label("Missing a yes costs")).to_have_value("4")
    expect(gains).to_be_visible()

    press(page, "Predict a file")
    page.get_by_label("Sort by probability").check()
    page.get_by_label("top three reasons").check()
    drop(page, table, "customers.csv")
    expect(page.locator("#scores")).to_contain_text("On its 300 test rows alone")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    calls = pd.read_csv(download.value.path())
    assert calls.probability.is_monotonic_decreasing and (calls.prediction == "yes").equals(calls.probability >= 0.2)
    assert calls["reason 1"][:20].str.fullmatch(r"months = \d+ \(\+[\d.]+\)").all()
    assert calls["reason 2"][:20].str.startswith("contract = monthly (+").all()
    assert set(calls.split) == {"train", "test"} and len(calls) == len(table)


def test_a_cut_by_capacity_is_saved_and_forgotten(page):
    run = page.lab.upload(data.churn()).train("smo")
    page.goto(run.url)
    page.get_by_text("Capacity", exact=True).click()
    page.get_by_label("Out of").fill("1000")
    page.get_by_label("Rows we can act on").fill("100")
    outcome = page.locator("#outcome")
    expect(outcome).to_contain_text(f"flags {run.cut(capacity=100, among=1000)['flagged']} of the 300")
    press(page, "Save this cut")
    expect(outcome).to_contain_text("Saved")
    page.reload()
    expect(page.get_by_label("Rows we can act on")).to_have_value("100")

    press(page, "Forget the saved cut")
    expect(outcome).not_to_contain_text("Saved")
    page.reload()
    expect(outcome).to_contain_text("This is the model's own cut")


def test_a_prediction_is_made_again_with_reasons_and_no_second_upload(page):
    table = data.churn(400)
    page.goto(page.lab.upload(table).train("smo").url)
    press(page, "Predict a file")
    drop(page, table, "customers.csv")
    press(page, "Sort, explain or cut")
    page.get_by_label("top three reasons").check()
    page.get_by_role("button", name="Predict", exact=True).dblclick()
    reasons = page.get_by_role("columnheader", name="reason 1")
    expect(reasons).to_be_visible()
    page.reload()
    expect(reasons).to_be_visible()
    assert len(list(page.lab.connection.pages("predictions/"))) == 2

    page.go_back()
    expect(page.get_by_role("link", name="Download CSV")).to_be_visible()
    expect(reasons).to_have_count(0)


def test_a_point_s_reasons_are_those_of_its_own_file_and_only_for_the_owner(page, new_page):
    table = data.churn(600)
    run = page.lab.upload(table[:400]).train("smo", test_dataset=table[400:])
    page.goto(run.url)
    page.wait_for_selector(f"{BOUNDARY}[data-drawn]")
    row = press_a_point(page, "test")
    expect(page.locator("#why")).to_contain_text(f"Why test row {row}")
    expect(page.locator("#why")).to_contain_text(f"months {table.months[399 + row]}")

    visitor = new_page()
    visitor.goto(run.share())
    draw_all(visitor)
    press_a_point(visitor, "train")
    expect(visitor.locator(f"{BOUNDARY} .annotation")).to_be_visible()
    expect(visitor.locator("#why")).to_have_count(0)
    visitor.get_by_label("Probability of yes", exact=True).press("Home")
    expect(visitor.locator("#outcome")).to_contain_text("flags 200 of the 200")
    expect(visitor.get_by_role("button", name="Save this cut")).to_have_count(0)


def test_without_a_connection_no_old_answer_is_left_standing(page):
    page.goto(page.lab.upload(data.churn(400)).train("smo").url)
    draw_all(page)
    press(page, "Try one row")
    expect(page.locator("#answer")).to_contain_text("probability of yes")
    page.context.set_offline(True)
    press(page, "Predict")
    expect(page.locator("#answer")).to_have_text("The server did not answer. Check your connection, and try again.")
    page.keyboard.press("Escape")
    page.get_by_label("Cut, in %").fill("10")
    expect(page.locator("#outcome")).to_contain_text("did not answer")
    page.context.set_offline(False)
    page.get_by_label("Cut, in %").press("Enter")
    expect(page.locator("#outcome")).to_contain_text("probability of 10%")


def test_weights_are_given_for_each_class_of_the_chosen_target(page):
    page.goto(page.lab.upload(data.churn(400)).url)
    page.get_by_text("Testing, scaling and tuning").click()
    page.get_by_label("Class weights").select_option("per-class")
    page.get_by_label("Column to predict").select_option("region")
    page.get_by_label("Weight of Süd").fill("2.5")
    press(page, "Train")
    press(page, "Train again")
    expect(page.get_by_label("Weight of Süd")).to_have_value("2.5")
    assert page.lab.runs()[0].class_weight == {"Nord": 1, "Süd": 2.5, "West": 1}


def test_the_rarer_class_is_sought_in_one_click(page):
    page.goto(page.lab.upload(data.churn(400).replace({"left": {"yes": "gone", "no": "stayed"}})).train("smo").url)
    page.get_by_role("button", name="Seek “gone” instead").dblclick()
    expect(page.locator("#outcome")).to_contain_text("Flagging a row as gone")
    assert len(page.lab.runs()) == 2


def test_the_plot_is_drawn_while_the_run_goes_on(new_page, tmp_path):
    """The plugin dawdles in the folds that calibrate it, too."""
    with Server(tmp_path / "home", PYTHONPATH=str(ROOT / "tests" / "plugins")) as server:
        run = server.account("owner").upload(data.moons()).train("misbehaving", seconds=4, wait=False)
        page = new_page()
        page.goto(run.share())
        page.wait_for_selector(f"{BOUNDARY}[data-drawn]")
        expect(page.locator("#progress")).to_contain_text("Calibrating")
        run.cancel()
        expect(page.get_by_text("This was cancelled.")).to_be_visible()
