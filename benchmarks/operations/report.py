"""How fast a large report loads and filters: python benchmarks/operations/report.py HOME [COMPANIES]

The home's companies are repeated under other CIKs until there are enough. It needs Chromium.
"""

import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

import corecast
from corecast.report.inputs import TABLES

RUNS = 5
# From an event to the frame after it
TIMED = """async (act) => {
    const start = performance.now();
    eval(act);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    return performance.now() - start;
}"""
TYPED = "Object.assign($('[name={}]'), {{value: '{}'}}).dispatchEvent(new Event('input', {{bubbles: true}}))"
ACTIONS = {
    "search": TYPED.format("q", "a"),
    "industry": TYPED.format("industry", "Banks"),
    "market value": TYPED.format("market_value", 500),
    "sort": "$('thead [value=pe]').click()",
}


def enlarge(home: Path, folder: Path, companies: int) -> None:
    source, large = corecast.open(home), corecast.open(folder).create()
    with large.transaction() as connection:
        connection.execute(f"ATTACH '{source.path}' AS source (READ_ONLY)")
        connection.execute(
            f"""CREATE TEMP TABLE copies AS SELECT cik, range AS n FROM source.companies, range({companies})
            ORDER BY n, cik LIMIT {companies}"""
        )
        for name in TABLES:
            rows = f"FROM source.{name}"
            if "cik" in large.declared[name].columns:
                moved = "t.* REPLACE (cik + n * 10000000 AS cik)"
                rows = f"SELECT {moved} {rows} t JOIN copies USING (cik) ORDER BY cik"
            connection.execute(f"INSERT INTO {name} BY NAME {rows}")
        connection.execute("UPDATE companies SET ticker = ticker || (cik // 10000000) WHERE cik > 10000000")


def _clock(page: Page) -> Callable[[], float]:
    """Milliseconds of CPU that the page's main thread has used, which a busy machine inflates far less."""
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable")
    return lambda: next(
        1000 * each["value"]
        for each in session.send("Performance.getMetrics")["metrics"]
        if each["name"] == "ThreadTime"
    )


def measure(report: Path) -> None:
    times: dict[str, list[float]] = {}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(RUNS):
            page = browser.new_page()
            page.add_init_script(
                """new PerformanceObserver((found) => (window.painted = found.getEntries().at(-1).startTime))
                .observe({type: "largest-contentful-paint"})"""
            )
            busy = _clock(page)
            page.goto(report.as_uri())
            found = {
                "screen painted": page.wait_for_function("window.painted").json_value(),
                "whole file loaded": page.evaluate("performance.getEntriesByType('navigation')[0].duration"),
                "whole file loaded, CPU": busy(),
            }
            for name, action in ACTIONS.items():
                before = busy()
                found[name] = page.evaluate(TIMED, action)
                found[f"{name}, CPU"] = busy() - before
                page.evaluate(TIMED, "$('#clear').click()")
            start = time.perf_counter()
            page.locator("#screen tbody a").first.click()
            page.locator("figure svg").wait_for()
            found["first company's page, with its chart"] = 1000 * (time.perf_counter() - start)
            for name, each in found.items():
                times.setdefault(name, []).append(each)
            page.close()
    for name, each in times.items():
        print(f"{name}: median {median(each):.0f} ms, from {min(each):.0f} to {max(each):.0f}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        enlarge(Path(sys.argv[1]), Path(folder), int(sys.argv[2]) if sys.argv[2:] else 6600)
        start = time.process_time()
        report = corecast.write_report(folder)
        print(f"{report.stat().st_size / 1e6:.0f} MB, written in {time.process_time() - start:.0f} s of CPU")
        measure(report)
