"""Reports in headless Chromium. Each page must load and work with no error and no request."""

import json
import shutil
from pathlib import Path

import pytest
from pytest import approx

import lmnncert
from lmnn_proofs import LEMMAS
from lmnncert.cli import main
from lmnncert.presentation.rounding import enclosure
from support.reports import CASES, result_of

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(
    not CHROMIUM, reason="no chromium on PATH, so no report was opened in a browser"
)

#: Chromium would otherwise call home as it starts.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
FLAWS = Path(__file__).with_name("flaws.js").read_text("utf-8")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a file, and at the end of the test fails on any console message or any other request."""
    complaints, pages = [], []

    def open_page(path, width=1280, fragment="", **settings):
        page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **settings)
        pages.append(page)
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on("request", lambda request: opens_a_file(request) or complaints.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def opens_a_file(request):
    return request.is_navigation_request() and request.url.startswith("file:")


def number(text):
    return float(text.replace("−", "-").removeprefix("≤ ").removeprefix("slack "))


def term(page, inequality, name):
    return number(page.inner_text(f"[data-inequality={inequality}] [data-term={name}]"))


def outcome(page, inequality):
    item = page.locator(f"[data-inequality={inequality}]")
    return item.locator(".sign").first.inner_text(), item.locator(".status").inner_text()


def by_command(case, tmp_path, capsys):
    lmnncert.save(result_of(case).run, tmp_path / "run.npz")
    main(["report", str(tmp_path / "run.npz"), "-o", str(tmp_path / "report.html"), "--json"])
    printed = json.loads(capsys.readouterr().out)
    return (
        tmp_path / "report.html",
        printed,
        {name: float(ends[1]) for name, ends in printed["values"].items()},
    )


def test_a_certified_report_shows_the_numbers_of_the_json_result(visit, tmp_path, capsys):
    path, printed, values = by_command("certified", tmp_path, capsys)
    page = visit(path)
    assert page.inner_text("h1").strip() == "Certified"
    assert json.loads(page.text_content("#result")) == printed
    tiles = {"best": "gap_best", "average": "gap_average", "ledger_bound": "ledger_gap"}
    for tile, name in (tiles | {"theorem_bound": "theorem_gap"}).items():
        assert values[name] <= number(page.inner_text(f"#{tile}")) <= values[name] * 1.01
    curves = [number(text) for text in page.locator("#progress .readout .number").all_inner_texts()]
    names = ("theorem_gap", "ledger_gap", "gap_average", "gap_best")
    assert curves[:4] + curves[5:6] == approx([values[name] for name in (*names, "B_data")], rel=0.006)

    first = page.inner_html("#cloud"), page.inner_html("#spectrum"), page.inner_html("#close")
    page.fill("#slider", str(printed["best_index"]))
    assert page.inner_text("#step") == str(printed["best_index"])
    assert term(page, "convexity", "F") == approx(values["F_best"])
    assert term(page, "convexity", "F_Z") == approx(values["F_comparator"])
    assert term(page, "gradient_bound", "B") == approx(values["B_data"])
    assert not set(first) & {page.inner_html(box) for box in ("#cloud", "#spectrum", "#close")}

    page.press("#slider", "End")
    assert term(page, "guarantee", "W") == approx(values["W"])
    assert term(page, "guarantee", "limit") == approx(values["W_limit"])
    page.press("#slider", "Home")
    assert term(page, "descent", "distance") == approx(values["R"] ** 2)


def test_a_refuted_report_opens_at_the_failing_step_with_the_diagnosis(visit, tmp_path, capsys):
    path, printed, values = by_command("refuted", tmp_path, capsys)
    page, step = visit(path), printed["first_failure"]["step"]
    assert page.inner_text("h1").strip() == f"Refuted at step {step}"
    assert "no projection" in printed["diagnosis"]
    assert "no projection" in page.inner_text("#diagnosis")
    assert page.input_value("#slider") == page.inner_text("#step") == str(step)
    assert page.locator("#slider").bounding_box()["y"] < 800
    assert outcome(page, "update") == (">", "the checker: fails")
    assert term(page, "update", "miss") > 0.5 > 1e-8 > term(page, "update", "allowed")
    assert term(page, "psd", "lowest") < -0.4
    assert page.locator("#spectrum rect.red").count() > 0

    page.press("#slider", "ArrowLeft")
    assert outcome(page, "update") == ("≤", "before the first failure")
    page.fill("#slider", str(step + 1))
    assert outcome(page, "update")[1] == "after the first failure"
    page.click("#to-best")
    assert term(page, "convexity", "F") == approx(values["F_best"])
    page.click("#to-failure")
    assert "first step that fails" in page.inner_text("#step-note")


def test_an_undecided_report_opens_at_the_step_in_doubt(visit, written):
    page = visit(written("swamped"))
    assert page.inner_text("h1").strip() == "Undecided at step 1"
    assert page.inner_text("#step") == "1"
    assert "left undecided" in page.inner_text("#step-note")
    assert outcome(page, "update") == ("≤", "the checker: within tolerance")
    assert outcome(page, "move") == (">", "the checker: undecided")
    assert term(page, "move", "miss") == approx(2**-40, rel=0.05)
    assert term(page, "move", "share") == approx(2**-39 / 100, rel=0.05)
    page.click("#back")
    assert outcome(page, "move")[0] == "≤"
    page.press("#slider", "End")
    assert outcome(page, "move")[1] == "not decided for this step"
    assert outcome(page, "guarantee") == (">", "the checker: undecided")


@pytest.mark.parametrize(
    ("case", "card", "shown"),
    [
        ("certified", "move", ("≤", "the checker: holds")),
        ("at_rest", "move", (">", "the checker: holds, or G is 0")),
        ("far_kinks", "update", ("≤", "the checker: undecided")),
        ("near_limit", "guarantee", (">", "the checker: within tolerance")),
        ("lemma_failed", "gradient_bound", (">", "the checker: fails")),
    ],
)
def test_a_card_says_what_the_checker_decided(visit, written, case, card, shown):
    assert outcome(visit(written(case)), card) == shown


def test_no_negative_gap_is_plotted(visit, written):
    page = visit(written("below_optimum"))
    gaps = page.locator("#gap-plot + div .number").all_inner_texts()
    assert len(gaps) == 5
    assert min(map(number, gaps)) > 0
    assert "≤ 0" not in page.text_content("#gap-plot")


@pytest.mark.parametrize("case", ["clipping", "refuted"])
def test_the_terms_on_the_page_add_up_to_the_checkers_slack(visit, written, case):
    page, trace, t = visit(written(case)), result_of(case).trace, 5
    page.fill("#slider", str(t))
    signs = {"distance": 1, "progress": -1, "w": 1, "rounding": 1, "distance_next": -1}
    slack = sum(sign * term(page, "descent", name) for name, sign in signs.items())
    assert slack == approx(trace["descent"][t], rel=1e-4)
    for name, tangent, top in (("convexity", "tangent", "F_Z"), ("convexity_next", "tangent_next", "F_next")):
        slack = term(page, name, top) - term(page, name, "F") - term(page, name, tangent)
        assert slack == approx(trace[name][t], rel=1e-4, abs=1e-3)


def test_the_best_iterate_is_exactly_zero_above_itself(visit, written):
    page = visit(written("clipping"))
    assert page.locator(".readout li", has_text="best so far").locator(".number").inner_text() == "0"


def test_the_buttons_and_the_menu_work_from_the_keyboard(visit, written):
    page = visit(written("clipping"))
    for button, step in (("back", "0"), ("forward", "1")):
        page.press(f"#{button}", "Enter")
        assert page.inner_text("#step") == step
    page.press("#to-clip", "Enter")
    assert "negative eigenvalue, down to" in page.inner_text("#spectrum-note").replace("values", "value")
    row = page.inner_text("#close-note")
    page.press("#focus", "ArrowDown")
    assert page.inner_text("#close-note") != row
    page.press("#play", "Enter")
    page.locator("#step", has_text="11").wait_for()


def test_links_and_addresses_open_a_lemma(visit, written):
    page = visit(written("certified"), fragment="#lemma-jensen")
    assert page.locator(".lemma:visible").get_attribute("id") == "lemma-jensen"
    page.press("[data-inequality=descent] a", "Enter")
    assert page.locator(".lemma:visible").get_attribute("id") == "lemma-descent"
    assert -1 < page.locator("#lemma-descent").bounding_box()["y"] < 400
    page.click("[data-lemma=ledger]")
    assert page.locator(".lemma:visible").get_attribute("id") == "lemma-ledger"
    assert page.locator("#graph a").count() == len(LEMMAS)
    assert page.locator("#graph path.chosen").count() >= len(LEMMAS["ledger"].uses)


def test_an_audit_compares_the_model_with_the_optimum(visit, written):
    page = visit(written("audit"))
    assert enclosure(result_of("audit").values["gap"], 6) in page.inner_text("#proved")
    model = page.inner_html("#cloud")
    page.get_by_label("the near-optimum").check()
    assert page.inner_html("#cloud") != model
    assert page.locator("[data-matrix]").first.inner_text() == "the near-optimum"


def test_hostile_labels_are_shown_as_text(visit, written):
    page = visit(written("hostile"))
    assert "<!--<script>" in page.locator("#classes bdi").all_inner_texts()
    assert page.title().startswith("Certified: </script><script>window.hacked")
    assert page.evaluate("[typeof hacked, document.images.length, document.scripts.length]") == [
        "undefined",
        0,
        2,
    ]


def test_what_is_proved_can_be_read_without_javascript(visit, written):
    page = visit(written("certified"), java_script_enabled=False)
    assert page.is_visible("#claim")
    assert page.locator(".lemma:visible").count() == len(LEMMAS)


@pytest.mark.parametrize(
    ("case", "width"),
    [
        *((case, 360) for case in CASES),
        ("certified", 1280),
        ("refuted", 850),
        ("swamped", 1280),
        ("audit", 1280),
    ],
)
def test_nothing_overlaps_overflows_or_is_not_a_number(visit, written, case, width):
    assert visit(written(case), width=width).evaluate(FLAWS) == []
