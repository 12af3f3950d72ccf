import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def test_the_generated_pages_are_current():
    for name, page in runpy.run_path(str(ROOT / "docs/make_reference.py"))["PAGES"].items():
        assert (ROOT / "docs" / name).read_text(encoding="utf-8") == page(), "run docs/make_reference.py"


@pytest.mark.parametrize(
    "page",
    [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/**/*.md"))],
    ids=lambda page: page.relative_to(ROOT).as_posix(),
)
def test_each_link_and_script_exists(page):
    text = page.read_text(encoding="utf-8")
    for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
    for script in re.findall(r"(?:benchmarks|tests|docs)/[\w/-]+\.(?:py|sql)", text):
        assert (ROOT / script).is_file()


@pytest.mark.parametrize(("front", "folder"), [("README.md", "docs"), ("docs/results.md", "docs/results")])
def test_a_front_page_lists_every_page_of_its_folder_and_no_other(front, folder):
    linked = re.findall(rf"\({Path(folder).name}/([\w-]+\.md)", (ROOT / front).read_text(encoding="utf-8"))
    assert set(linked) == {page.name for page in (ROOT / folder).glob("*.md")}
