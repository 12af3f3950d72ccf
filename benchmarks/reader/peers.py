"""Runs the peers. Each line in is `[task, path]`; each line out is the answer, as JSON."""

import json
import logging
import os
import re
import sys
import time
import warnings
from pathlib import Path
from types import SimpleNamespace

import doc2dict
import secxbrl
from edgar.company_reports import TenK
from edgar.documents import ParserConfig, parse_html

ITEMS = ("1", "1A", "7", "8")
# doc2dict knows no forms: its user says which headings are Parts and Items.
FORM_10K = doc2dict.STANDARD_CONFIG | {
    "levels": {
        0: [
            {"name": "part", "regex": r"^part\s*([ivx]+)$"},
            {"name": "signatures", "regex": r"^signatures?\.*$"},
        ],
        1: [{"name": "item", "regex": r"^item\s*(\d+)\.?([a-z])?(?![a-z])"}],
    }
}


def edgartools_text_and_sections(source: str) -> None:
    document = parse_html(source, ParserConfig(form="10-K"))
    document.text()
    for section in document.sections.values():
        section.text()


def edgartools_items(source: str) -> dict[str, str]:
    """Through its 10-K class, which has fallbacks that the parser alone lacks."""
    filing = SimpleNamespace(form="10-K", html=lambda: source, accession_number="", company="", cik=0)
    report, items = TenK(filing), {}
    for item in ITEMS:
        try:
            items[item] = report[f"Item {item}"] or ""
        except Exception as error:
            print(f"edgartools, Item {item}: {error!r:.100}", file=sys.stderr)
    return items


def doc2dict_items(source: str) -> dict[str, str]:
    """The longest part under each Item's heading."""
    read = doc2dict.html2dict if re.search("<html|<body|<font|<div", source, re.I) else doc2dict.txt2dict
    tree, items = read(source.encode(), FORM_10K), {}
    for item in ITEMS:
        parts = doc2dict.get_title(tree, title_regex=rf"\s*item\s*{item[0]}\.?{item[1:]}(?![\da-z])")
        texts = [f"{part['title']} {words(part.get('contents', {}))}" for _, part in parts]
        items[item] = max(texts, key=len, default="")
    return items


def words(node: object) -> str:
    if isinstance(node, dict):
        return " ".join(
            words(value) for key, value in node.items() if key not in ("class", "standardized_title")
        )
    return " ".join(map(words, node)) if isinstance(node, list) else str(node or "")


TIMED = {
    "doc2dict": lambda source: doc2dict.html2dict(source, FORM_10K),
    "secxbrl": secxbrl.parse_inline_xbrl,
    "edgartools": edgartools_text_and_sections,
}
SCORED = {"edgartools items": edgartools_items, "doc2dict items": doc2dict_items}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable()
    replies, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
    for line in sys.stdin:
        task, path = json.loads(line)
        start = time.process_time()
        answer = (TIMED | SCORED)[task](Path(path).read_text(encoding="utf-8"))
        print(json.dumps(answer if task in SCORED else time.process_time() - start), file=replies, flush=True)
