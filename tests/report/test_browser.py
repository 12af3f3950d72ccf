"""The report in a real browser. Any request, dialog or console error fails a test."""

import pytest
from playwright.sync_api import expect, sync_playwright

import corecast
from chromium import CHROMIUM, OFFLINE
from homes import command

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


def cells(page, column):
    return page.locator(f"#screen tbody tr > :nth-child({column})").all_inner_texts()


def test_the_screen_sorts_with_stale_and_unknown_rows_last(page, filled):
    page.goto("")
    expect(page.locator("#screen tbody tr")).to_have_count(100)
    current = filled["fundamentals"].filter(fiscal_year=2017)
    for descending in (True, False):
        page.get_by_role("button", name="Net income").press("Enter")
        page.get_by_role("button", name="Show more").click()
        ciks = page.locator("#screen tbody tr").evaluate_all("rows => rows.map(row => +row.dataset.cik)")
        assert ciks == [*current.sort("net_income", descending=descending)["cik"], 3, 4]
    assert cells(page, 3)[-2:] == ["900", "unknown"]
    assert [words for words in cells(page, 2) if "stale" in words] == ["stale Dec 2014"]


def test_a_company_goes_stale_while_the_file_lies_unopened(page):
    page.clock.set_fixed_time("2019-06-01")
    page.goto("#KILN")
    expect(page.get_by_text("A later 10-K was due by 2019-04-15")).to_be_visible()


def test_the_keyboard_leads_from_a_search_to_a_companys_years_and_back(page, filled):
    page.goto("")
    page.keyboard.type("/kiln")
    row = [cells(page, column) for column in (3, 4, 5, 6, 8, 9, 10)]
    forecast = [["120\nyear ending Dec 2018"], ["112 to 128"], ["unknown"]]
    assert row == [["120"], ["128"], ["+7.9"], ["+6.6%"], *forecast]
    link = "https://www.sec.gov/Archives/0000000001-17-000001-index.htm"
    expect(page.get_by_role("link", name="Dec 2017")).to_have_attribute("href", link)
    page.keyboard.press("Enter")
    expect(page.locator("figure svg:visible")).to_have_count(2)
    printed = command("show", "KILN", "--home", filled.home)
    assert link in printed
    for words in ("year ending Dec 2018, made on 2018-02-20", "80% range $112m to $128m", "127.9"):
        assert words in printed and words in page.locator("main:visible").inner_text()
    expect(page.locator("[data-chart=fan] svg")).to_contain_text("Dec 2018")
    expect(page.get_by_text("Stale.")).to_be_hidden()
    page.get_by_label("Year", exact=True).select_option("2014")
    expect(page.locator("article:visible svg")).to_contain_text("Restructuring of 2014")
    assert page.url.endswith("#KILN/2014")
    page.go_back()
    expect(page.get_by_role("link", name="KILN")).to_be_focused()


def test_hostile_words_stay_words(page, hostile):
    page.goto("")
    page.get_by_role("searchbox").fill("=cmd() 100%")
    assert cells(page, 1) == [f"<b>'x\n{hostile}"]
    page.locator("#screen tbody th a").click()
    expect(page.locator("h1:visible")).to_have_text(hostile)
    expect(page.locator("article:visible svg")).to_have_count(2)  # one for each method
    for words in (f"“{hostile}”", f"Rejected: {hostile}"):
        expect(page.locator("article:visible").first).to_contain_text(words)
    page.locator("article:visible .mark-rect path").nth(1).hover()
    expect(page.locator("#vg-tooltip-element")).to_contain_text(hostile)
    assert not page.locator("img, a[href^=javascript]").count()


def test_every_view_fits_a_phone(page):
    page.set_viewport_size({"width": 375, "height": 700})
    for anchor, heading, charts in (
        ("evaluation", "Evaluation", 3),
        ("T150", "Works 150", 2),
        ("4", "Works 4", 0),
    ):
        page.goto(f"#{anchor}")
        expect(page.locator("h1:visible")).to_contain_text(heading)
        expect(page.locator("figure svg:visible")).to_have_count(charts)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
