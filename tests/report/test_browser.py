"""The report in a real browser. Any request, dialog or console error fails a test."""

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright
from polars.testing import assert_frame_equal

import corecast
from chromium import CHROMIUM, OFFLINE

pytestmark = [
    pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed"),
    pytest.mark.xdist_group("report"),
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture(scope="module")
def address(filled):
    return corecast.write_report(filled.home).as_uri()


@pytest.fixture
def page(browser, address):
    page, faults = browser.new_page(base_url=address, offline=True), []
    page.clock.set_fixed_time("2018-06-01")
    page.on("request", lambda request: request.url.startswith(address) or faults.append(request.url))
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    yield page
    page.close()
    assert not faults


def listed(page):
    return page.locator("#screen tbody th a").evaluate_all("links => links.map(link => link.hash.slice(1))")


def card(page, title):
    return page.locator("section", has=page.get_by_role("heading", name=title))


@pytest.mark.parametrize("width", [1280, 375])
def test_a_reader_narrows_the_screen_downloads_it_and_reads_a_company(page, filled, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto("")
    page.get_by_label("Industry").select_option("Building materials")
    page.get_by_label("Market value, $m: min").fill("1000")
    page.get_by_label("P/E, reported: max").fill("25")
    page.get_by_label("Add a filter").select_option("net_margin")
    page.keyboard.type("12")
    page.get_by_role("button", name="Market value").click()
    page.reload()
    wanted = (
        filled["latest"]
        .filter(
            pl.col("market_value") >= 1e9,
            pl.col("pe") <= 25,
            pl.col("net_margin") >= 0.12,
            industry="Building materials",
        )
        .sort("market_value", descending=True)
    )
    assert listed(page) == wanted["ticker"].to_list() and 3 < wanted.height < 20
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert_frame_equal(pl.read_csv(download.value.path(), schema=wanted.schema), wanted, abs_tol=1e-6)
    assert page.evaluate("document.documentElement.scrollWidth") == width

    page.get_by_role("link", name="KILN").click()
    expect(card(page, "Quarters").get_by_role("row", name="Reported EPS")).to_have_text(
        "Reported EPS6.007.008.009.0011.00"
    )
    expect(card(page, "Quarters").get_by_role("link", name="Q1 FY2018")).to_be_attached()
    expect(card(page, "Forecast, made")).to_contain_text("The last 4 outcomes were all above it.")
    expect(card(page, "Track record").get_by_role("row", name="Q1 FY2018")).to_contain_text("11.00above")
    for title in ("Forecast, made", "Track record", "From net income"):  # no figure is out of sight
        assert card(page, title).locator(".scroll").first.evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(page.locator("article")).to_contain_text("A fire in Q1")
    expect(page.locator("figure svg")).to_contain_text("core earnings")
    card(page, "Years").get_by_role("link", name="FY2016").click()
    expect(page.locator("article h3")).to_have_text(
        [f"By the {m} method" for m in ("grounded", "filing", "xbrl")]
    )
    expect(page.locator("article table").first).to_be_in_viewport()
    assert page.url.endswith("#KILN/2016") and page.evaluate("document.documentElement.scrollWidth") == width
    page.get_by_role("link", name="Companies").click()
    expect(page.get_by_label("Industry")).to_have_value("Building materials")

    page.get_by_role("link", name="Evaluation").click()
    expect(page.locator("figure svg:visible")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_the_screen_sorts_with_stale_and_unknown_rows_last_and_keeps_its_headings(page, filled):
    page.set_viewport_size({"width": 1100, "height": 700})
    page.goto("")
    current = filled["latest"].filter(stale=False).drop_nulls("net_income_ttm")
    for descending in (True, False):
        page.get_by_role("button", name="Net income").press("Enter")
        page.get_by_role("button", name="Show more").click()
        tickers = current.sort("net_income_ttm", descending=descending)["ticker"].replace("<b>'x", "2")
        assert listed(page) == [*tickers, "DEAD", "4"]
    page.locator("#screen tbody tr").last.scroll_into_view_if_needed()
    expect(page.get_by_role("button", name="Net income")).to_be_in_viewport()
    expect(page.locator("#screen tbody .badge")).to_have_count(147)  # by the clock, most owe a 10-Q


def test_the_printed_screen_has_every_row_and_fits_the_paper(page):
    page.set_viewport_size({"width": 720, "height": 900})  # an upright A4 page
    page.goto("")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert len(listed(page)) == 150 and page.evaluate("document.documentElement.scrollWidth") == 720


def test_a_search_puts_the_company_itself_first_and_the_keyboard_leads_there_and_back(page):
    page.goto("")
    for words, first in (("ba", "BA"), ("0000000006", "BAC"), ("works 15", "T15"), ("kiln w", "KILN")):
        page.get_by_role("heading").focus()
        page.keyboard.type(f"/{words}")
        assert listed(page)[0].startswith(first) and (words != "ba" or listed(page) == ["BA", "BAC"])
    page.keyboard.press("Enter")
    page.get_by_label("Period").select_option("2014")
    expect(page.locator("article")).to_contain_text("Restructuring of 2014")
    expect(page.get_by_text("Stale.")).to_be_hidden()
    assert page.url.endswith("#KILN/2014")
    page.go_back()
    expect(page.get_by_role("link", name="KILN")).to_be_focused()


def test_a_link_opens_any_companys_year_or_says_that_it_has_none(page):
    page.clock.set_fixed_time("2019-06-01")
    page.goto("#T150/2014")
    expect(page.get_by_text("Restructuring of 2014").first).to_be_in_viewport()
    expect(page.get_by_text("A later 10-Q was due by 22 May 2018")).to_be_visible()  # while it lay unopened
    page.goto("#BA/2015")
    expect(page.locator("article")).to_contain_text("There is no bridge for 2015.")
    page.goto("#NOPE")
    expect(page.get_by_text("No company here matches.")).to_be_visible()
    page.goto("#4")
    expect(page.get_by_text("This company has no core earnings.")).to_be_visible()


def test_the_watchlist_is_in_the_link_and_narrows_the_changes(page):
    page.goto("")
    for ticker in ("KILN", "T150"):
        page.get_by_label(f"Watch {ticker}").click()
    page.get_by_label("List", exact=True).select_option("watched")
    assert page.url.endswith("#?watch=KILN,T150&only=watched") and listed(page) == ["KILN", "T150"]
    page.get_by_role("link", name="Changes").click()
    expect(page.locator("#changes [role=status]")).to_have_text("1 report")
    page.get_by_label("Filed since").fill("2018-01-01")
    page.get_by_label("My watchlist only").check()
    page.reload()
    expect(page.locator("#changes [role=status]")).to_have_text("3 reports")
    page.locator("#changes a").first.click()
    expect(page.locator("article")).to_contain_text("A fire in Q1")


def test_hostile_words_stay_words(page, hostile):
    page.goto("#?q=planes&constructor=1&sort=__proto__")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert pl.read_csv(download.value.path())["name"].to_list() == ["'=Planes, Co."]
    page.get_by_role("searchbox").fill("=cmd() 100%")
    expect(page.locator("#screen tbody th a")).to_have_text(f"<b>'x {hostile}")
    page.locator("#screen tbody th a").click()
    expect(page.locator("h1:visible")).to_have_text(hostile)
    for words in (f"“{hostile}”", f"Rejected: {hostile}"):
        expect(page.locator("article")).to_contain_text(words)
    assert not page.locator("img, a[href^=javascript]").count()
