from webapp.figures import style


def test_long_names_stay_apart_by_the_part_that_differs():
    names = [f"customer who has been with us for {span} and pays by card" for span in ("a month", "a year")]
    first, second, short = style.labels([*names, "<b>"], 24)
    assert "month" in first and "year" in second and len(first) == 24
    assert short == "&lt;b&gt;"


def test_names_that_no_cut_keeps_apart_are_numbered():
    names = [f"{'a' * 30}{first}{'b' * 30}{second}" for first in "xy" for second in "xy"]
    assert len(set(style.labels(names, 12))) == 4
