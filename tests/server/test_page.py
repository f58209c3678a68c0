import os
import re
import shutil

import pytest

import textcat
from tests.categorizer.corpora import topics
from tests.server.running import eventually, serving

TEXT = "I was charged twice this month, and now I cannot log in to download the invoice."
MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        if os.environ.get("REQUIRE_CHROMIUM"):
            pytest.fail("Chromium is missing")
        pytest.skip("needs Chromium on PATH, or its path in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab, which fails its test on a script's error, a breach of policy or a request to another host."""
    tab, faults = browser.new_page(), []
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield tab
    tab.close()
    assert not faults


def shows(page, selector, text):
    page.locator(selector).filter(has_text=text).first.wait_for()


def test_a_text_gets_its_labels_words_and_curves(page, server):
    page.goto(server.url)
    page.get_by_label("Text", exact=True).fill(TEXT)
    answer = server.ask("/explain", {"text": TEXT})[1]
    shows(page, "#sentence", answer["sentence"])
    assert page.locator("#labels bdi").all_inner_texts() == answer["labels"]
    words = page.locator("article").first.locator(".terms bdi").all_inner_texts()
    assert words == [each["term"] for each in answer["categories"][0]["terms"][:6]]
    grid = [float(line.get_attribute("y1")) for line in page.locator(".grid").all()]
    for curve in ("coverage", "purity", "truth"):
        points = page.locator(f"polyline.{curve}").get_attribute("points").split()
        drawn = [(grid[0] - float(point.split(",")[1])) / (grid[0] - grid[-1]) for point in points]
        assert drawn == pytest.approx([each[curve] for each in answer["ranks"]])


def test_the_keyboard_alone_moves_the_cut(page, server):
    def tab_to(selector):
        for _ in range(40):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                return
        pytest.fail(f"Tab never reaches {selector}")

    page.goto(server.url)
    page.locator("#text:focus").wait_for()
    page.keyboard.insert_text(TEXT)
    shows(page, "svg", "cut at r = 2")
    before = float(page.locator("line.cut").get_attribute("x1"))
    tab_to("#coverage-choices button:last-child")
    page.keyboard.press("Enter")
    tab_to("#purity")
    page.keyboard.type("at least 1%")
    rank = server.ask("/explain", {"text": TEXT, "coverage": "all", "purity": "at least 1%"})[1]["cut"][
        "rank"
    ]
    assert rank > 2
    shows(page, "svg", f"cut at r = {rank}")
    assert float(page.locator("line.cut").get_attribute("x1")) > before
    assert "The model itself gives" in page.inner_text("#cut")
    tab_to("summary")
    page.keyboard.press("Enter")
    assert page.locator("tr.kept:visible").count() == rank


def test_a_wrong_quantifier_is_named_and_the_labels_still_follow_the_text(page, server):
    page.goto(server.url)
    page.fill("#purity", "mots")
    shows(page, "#purity-problem", "Did you mean 'most'?")
    page.fill("#text", TEXT)
    shows(page, "#labels", "billing")
    page.locator("#purity-choices").get_by_role("button", name="many").click()
    page.locator("#purity-problem").wait_for(state="hidden")
    page.fill("#text", "zzzz")
    shows(page, "#labels", "No label")
    assert page.is_visible("#review")
    assert not page.is_visible("svg")


def test_markup_stays_text_and_long_names_fit_a_phone(page, tmp_path):
    texts, labels = topics(200, categories=12)
    long = [[f"{MARKUP}{name}_{'long_' * 12}" for name in each] for each in labels]
    textcat.TextCategorizer("correlation").fit(texts, long).save(tmp_path / "m")
    with serving(tmp_path / "m") as server:
        page.set_viewport_size({"width": 320, "height": 640})
        page.goto(server.url)
        page.fill("#text", f"{MARKUP} w0x1 w0x2 w0x3 w0x4")
        page.fill("#coverage", MARKUP)
        shows(page, "#coverage-problem", MARKUP)
        shows(page, "#labels", MARKUP)
        page.click("summary")
        assert page.locator("img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") == 320

        textcat.TextCategorizer("correlation").fit(*topics(60)).save(tmp_path / "m")
        eventually(lambda: server.ask("/model")[1]["report"]["documents"] == 60)
        page.fill("#text", "w1x1 w1x2 w1x3")
        shows(page, "#about", "4 categories, learnt from 60 documents")
    page.fill("#text", "w2x1")
    shows(page, "#problem", "The server does not answer")


def test_a_model_of_several_sources_shows_each_one(page, tickets, tmp_path):
    # Training keeps a second source only where it helps, which it does on some samples.
    both = textcat.TextCategorizer("gaussian", sources=["words", "centroids"], n_jobs=1)
    models = (both.fit(tickets[0][::step], tickets[1][::step]) for step in range(3, 10))
    model = next(each for each in models if each.fusion_ is not None)
    model.save(tmp_path / "m")
    best = model.explain(TEXT).categories[0]
    with serving(tmp_path / "m") as server:
        page.goto(server.url)
        page.fill("#text", TEXT)
        shows(page, "#shares", "centroids")
        sources = page.locator("article").first.locator(".sources")
        assert sources.locator(".value").all_inner_texts() == [
            f"{degree:.2f}" for degree in best.sources.values()
        ]
        assert sources.locator(".decisive").inner_text().startswith(best.decided_by)


def test_the_page_asks_for_the_token(page, model_path):
    with serving(model_path, token="s3cret") as server:
        page.goto(server.url)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        shows(page, "#problem", "That token is wrong")
        page.get_by_label("Token").fill("s3cret")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="billing").click()
        shows(page, "#labels", re.compile("^billing"))
        assert page.url == server.url
