import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run docs/make_reference.py"


def test_the_readme_lists_every_page_and_no_other():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text(encoding="utf-8")))
    assert linked == {page.name for page in (ROOT / "docs").glob("*.md")}
