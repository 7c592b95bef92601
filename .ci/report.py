"""Opens reports in headless Chromium, and checks their figures, their buttons, and that hostile names stay text."""

import csv
import shutil
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from built import require, run
from playwright.sync_api import Browser, sync_playwright

SCORES = {"methods", "confusion", "map-before", "map-after"}
EXPLAINED = SCORES | {"body", "leading", "relevance", "channel-curve", "curves"}
FULL_METRIC = {"dims-curve", "eigenvalues"}
REPORTS = {
    "explain": EXPLAINED,
    "explain --preset paper --effective-dims 3": EXPLAINED
    | FULL_METRIC
    | {"relevance-unregularized", "relevance-scale-free"},
    "evaluate --method dtw-lmnn,dtw-knn": SCORES,
}


def check(browser: Browser, report: Path, figures: set[str]) -> None:
    page = browser.new_page()
    faults: list[str] = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on("request", lambda request: None if request.url == report.as_uri() else faults.append(request.url))
    page.goto(report.as_uri())
    for fold in page.locator("summary").all():
        fold.click()
    found = [figure.get_attribute("id") or "" for figure in page.locator("figure:has(svg:visible)").all()]
    require({name.rstrip("-0123456789") for name in found} == figures, f"the figures are {sorted(figures)}")
    require(page.locator("script").count() == 1, "the only script is ours")
    require("<script>" in (page.locator("#confusion svg").text_content() or ""), "a class named <script> is text")

    cells: set[str] = set()
    for figure in found:
        for kind in ["svg", "csv"]:
            with page.expect_download() as download:
                page.locator(f"#{figure} button[data-save={kind}]").click()
            if kind == "svg":
                ElementTree.parse(download.value.path())
            else:
                cells.update(*csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
            # Chromium drops a page's downloads past ten a second.
            page.wait_for_timeout(120)
    require("'=1+1" in cells and "=1+1" not in cells, "a class named =1+1 is text in the CSV")
    require(not faults, f"no console message or request: {faults}")


def main(folder: Path) -> None:
    run("examples/walkers", folder)
    (folder / "walks/limp").rename(folder / "walks/<script>")
    (folder / "walks/normal").rename(folder / "walks/=1+1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for command, figures in REPORTS.items():
            run("dtw-lmnn", *command.split(), "walks", "--folds", "3", "--report", "report.html", folder=folder)
            check(browser, folder / "report.html", figures)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
