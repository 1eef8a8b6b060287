"""Reports in a browser: the slider, the keyboard, the history, and the layout at each width."""

from pathlib import Path

import pytest
from pytest import approx

from lmnn_proofs import LEMMAS
from support.reports import CASES, result_of

FLAWS = Path(__file__).with_name("flaws.js").read_text("utf-8")
PHONE = 360


def lemma_in_view(tab):
    (name,) = filter(None, tab.each(".lemma", "e.checkVisibility() && e.id"))
    return name.removeprefix("lemma-")


def test_back_returns_to_the_theorem_and_a_reload_keeps_the_step(tab, written):
    tab.open(written("certified"))
    tab.slide(7)
    tab.click(".masthead [href='#lemmas']")
    tab.click("[data-lemma=exact_step]")
    assert lemma_in_view(tab) == "exact_step"
    tab.click("[data-lemma=ledger]")
    assert len(tab.texts("#graph path.chosen")) >= len(LEMMAS["ledger"].uses)
    tab.back()
    tab.reload()
    assert lemma_in_view(tab) == "exact_step"
    assert tab.texts(".step") == tab.each("[type=range]", "e.value") == ["7", "7"]
    tab.back()
    assert lemma_in_view(tab) == "theorem"

    tab.press("Enter", on="[data-inequality=descent] a")
    assert lemma_in_view(tab) == "descent"
    assert -1 < tab.box("#lemma-descent")["y"] < 400
    assert len(tab.texts("#graph a")) == len(LEMMAS)


def test_a_page_about_another_run_in_the_same_file_opens_at_its_own_step(chromium, written, tmp_path):
    path = tmp_path / "report.html"
    path.write_bytes(written("clipping").read_bytes())
    chromium.open(path).slide(2)
    path.write_bytes(written("refuted").read_bytes())
    chromium.reload()
    assert chromium.text(".step") == str(result_of("refuted").first_failure.step) != "2"


def test_the_plots_follow_the_slider_and_everything_works_from_the_keyboard(tab, written):
    tab.open(written("clipping"))
    trace, places = result_of("clipping").trace, []
    for key, t in (("Home", 0), ("ArrowRight", 1), ("End", 11)):
        tab.press(key, on="#slider-of-run")
        assert tab.texts("#progress .canvas + div .note") == [f"At step {t}:"] * 2
        assert float(tab.texts("#gradient-plot + div .number")[1]) == approx(trace["G_norm"][t], rel=1e-3)
        places.append(tab.each(".cursor[visibility=visible]", "e.getBoundingClientRect().x"))
    for start, second, end in zip(*places, strict=True):
        assert (end - start) / (second - start) == approx(11, rel=0.01)
    assert len(places[0]) == 2
    tab.click("#gradient-plot")
    assert tab.text(".step") == "5"

    for button, step in (("back", "4"), ("forward", "5")):
        tab.press("Enter", on=f"#steps .{button}")
        assert tab.texts(".step") == [step, step]
    tab.press("Enter", on="#steps .to-clip")
    assert "negative eigenvalue, down to" in tab.text("#spectrum-note").replace("values", "value")
    row = tab.text("#close-note")
    tab.press("ArrowDown", on="#focus")
    assert tab.text("#close-note") != row
    tab.press("Enter", on="#steps .play")
    tab.run(
        """new Promise((done) => setInterval(() => all(".play")[0].textContent === "Play" && done(), 20))"""
    )
    assert tab.text(".step") == "11"


def test_on_a_phone_the_slider_hides_no_focus(tab, written):
    """Each link is first put just under the slider, where a browser takes it to be in view."""
    tab.open(written("below_optimum"), PHONE)
    links = len(tab.texts("#steps a"))
    for k in range(links - 1, 0, -2):
        tab.run(f"""(([link, next]) => {{
          next.focus({{ preventScroll: true }});
          scrollBy(0, link.getBoundingClientRect().top - 30);
        }})(all("#steps a").slice({k - 1}))""")
        tab.press("Shift+Tab")
        assert tab.each("#steps a", "e === document.activeElement").index(True) == k - 1
        assert tab.box("#steps .controls")["bottom"] <= tab.box("a:focus")["top"] < 700


@pytest.mark.parametrize("case", ["below_optimum", "long"])
def test_on_a_phone_nothing_moves_as_the_step_changes(tab, written, case):
    tab.open(written(case), PHONE)
    layouts = tab.run("""[...Array(Number(byId("slider").max) + 1).keys()].map((t) => {
      Object.assign(byId("slider"), { value: t }).dispatchEvent(new Event("input"));
      const top = document.body.getBoundingClientRect().top;
      const parts = all(".canvas, [data-inequality], footer");
      return parts.map((e) => Math.round(e.getBoundingClientRect().top - top)).join();
    })""")
    assert len(layouts) == result_of(case).run.T
    assert len(set(layouts)) == 1


LAYOUTS = [
    *((case, PHONE) for case in CASES),
    *((case, 1280) for case in ("certified", "swamped", "far_audit")),
    ("below_optimum", 850),
]


@pytest.mark.parametrize(("case", "width"), LAYOUTS)
def test_nothing_overlaps_overflows_or_is_not_a_number(tab, written, case, width):
    assert tab.open(written(case), width).run(FLAWS) == []


def test_firefox_lays_out_the_formulas_of_a_run_on_a_phone(firefox, written):
    firefox.open(written("below_optimum"), PHONE, "#lemma-theorem")
    assert firefox.run(FLAWS) == []
    top, bottom = (firefox.box(f"#lemma-theorem mfrac > :nth-child({k})") for k in (1, 2))
    assert top["bottom"] <= bottom["top"]
