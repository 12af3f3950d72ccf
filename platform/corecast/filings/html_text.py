"""From HTML to pages of lines.

Marks are planted in the tree wherever a line or a page ends, and the parser then flattens it in one call.
That is several times faster than a walk in Python, and needs no recursion.
"""

import re
from functools import lru_cache

from selectolax.lexbor import LexborNode

from corecast.filings import plain_text
from corecast.filings.html_tables import Cell, table_lines
from corecast.filings.html_tree import parse_html

LINE, PAGE, SPACE = "\x01", "\x02", "\x03"
DROP, SUPERSCRIPT = "drop", "raised"

_BLOCKS = re.compile("div|p|li|d[td]|[uo]l|h[1-6]|center|blockquote|caption|address|section|article|table")
_MAY_NEED_MARKS = (  # most cells and spans need none, and the parser rules them out faster than Python can
    r':is(:not(td,span,tr,font,ix\:nonfraction),:is(td,tr)[style*="none"],'
    ':is(span,font):is([style*="display"],[style*="padding-left"],[style*="top:-"],[style*="super"],'
    '[style*="hidden"]))'
)
_HIDDEN_TAGS = ("head", "title", "script", "style", "ix:header")
_PAGE_BREAK = re.compile(r"break-(before|after):(?:always|page)")
_ENDS, _COLLAPSES = re.compile(f"([{LINE}{PAGE}])"), re.compile(r"[ \t\r\n]+")
_GAP = re.compile(r"\xa0\s")
_CELL = r"[$(]*(?:(?<=\$) +)?(?:\.?\d[\d,.]*|--?|[–—])(?: ?[)%]+)?"
_TWO_NUMBERS = re.compile(rf"\b\d+[)%]* {{3,}}{_CELL}$")
_ROW = re.compile(  # or a gap before several cells, or between a label and an amount
    rf"{_TWO_NUMBERS.pattern}|(?:  (?:{_CELL} +)+|[A-Za-z.):] {{4,}}(?=\$|\S*\d[,.]\d)){_CELL}$"
)
_WIDEST_ROW = 200  # characters
_MAX_ROWSPAN = 100  # rows that one cell may span
_LAYOUT_CELL = 400  # a cell with more characters than this, in several paragraphs, is a piece of the page


def html_pages(source: str) -> list[list[str]]:
    """The document's pages, as lists of lines. Each paragraph and each table row is one line."""
    start, end = source.find("<ix:header>"), source.find("</ix:header>")  # around a third of the elements
    tree = parse_html(source[:start] + source[end:] if 0 <= start < end else source)
    for node in tree.css(_MAY_NEED_MARKS)[::-1]:  # an element's contents before itself
        before, after = _marks(node.tag, node.attrs.get("style"))
        if before is DROP:
            node.decompose()
        elif before is SUPERSCRIPT:
            if node.text().strip().isdigit():  # a footnote's number must not become a digit of an amount
                node.insert_before(" ")
        elif before:
            node.insert_before(before)
            if after:
                node.insert_after(after)
    for node in tree.tags("pre")[::-1]:
        pages = plain_text.text_pages(node.text().translate({ord(LINE): "\n", ord(PAGE): "\f", 0xA0: " "}))
        node.replace_with(LINE + PAGE.join(LINE.join(page) for page in pages).replace(" ", SPACE) + LINE)
    for table in tree.tags("table")[::-1]:  # inner tables first
        table.replace_with(LINE + LINE.join(_table(table)) + LINE)
    return [
        [line.replace(SPACE, " ") for part in page.split(LINE) if (line := part.strip())]
        for page in _visible(_keep_columns(tree.text(), _ROW)).split(PAGE)
    ]


@lru_cache(maxsize=4096)
def _marks(tag: str, style: str | None) -> tuple[str, str]:
    """What goes before and after an element. An inline one adds no space, unless it indents."""
    style = "".join((style or "").lower().split())
    if tag in _HIDDEN_TAGS or "display:none" in style or (tag == "span" and "visibility:hidden" in style):
        return DROP, ""
    if tag in ("br", "hr"):
        return PAGE if tag == "hr" or _PAGE_BREAK.search(style) else LINE, ""
    if _BLOCKS.fullmatch(tag) and "display:inline" not in style:
        side = _PAGE_BREAK.search(style)
        return (LINE, LINE) if not side else (PAGE, LINE) if side[1] == "before" else (LINE, PAGE)
    if tag == "sup" or "align:super" in style or (tag == "span" and ";top:-" in style):
        return SUPERSCRIPT, ""
    return " " if tag not in ("td", "th") and ("padding-left" in style or "inline-block" in style) else "", ""


def _visible(text: str) -> str:
    for invisible in "\u200b\ufeff\xad":
        text = text.replace(invisible, "")
    return " ".join(text.split())


def _keep_columns(text: str, row: re.Pattern[str]) -> str:
    """Protect the spacing of rows that no-break spaces line up, so that they read like plain-text rows."""

    def kept(line: str) -> str:
        shown = plain_text.table_row(_COLLAPSES.sub(" ", line).strip(" ").replace("\xa0", " "))
        return shown.replace(" ", SPACE) if row.search(shown[-_WIDEST_ROW:]) else line

    if not _GAP.search(text):
        return text
    return "".join(kept(line) if _GAP.search(line) else line for line in _ENDS.split(text))


def _table(table: LexborNode) -> list[str]:
    """A table's lines. One that only lays the page out gives its cells' text instead."""
    rows: list[list[Cell]] = []
    spanning: dict[int, tuple[int, int]] = {}  # column -> last row and width of a cell that spans rows
    has_rowspans = table.css_first("[rowspan]") is not None
    for number, row in enumerate(table.css("tr")):
        cells, column = [], 0
        for node in row.iter():
            if not node.is_element_node:
                continue
            width = _span(node.attrs.get("colspan"))
            if has_rowspans:
                while spanning.get(column, (-1, 0))[0] >= number:
                    column += spanning[column][1]
                spanning[column] = (number + min(_span(node.attrs.get("rowspan")), _MAX_ROWSPAN) - 1, width)
            if text := node.text().strip(" \n\xa0\x01\x02"):
                if len(text) > _LAYOUT_CELL and LINE in text:
                    return [cell.text() for cell in table.css("td,th,caption")]
                if " " in text or not text.isascii() or not text.isprintable():
                    text = _visible(_keep_columns(text, _TWO_NUMBERS).replace(LINE, " ").replace(PAGE, " "))
                if text:
                    cells.append((column, column + width, text))
            column += width
        if cells:
            rows.append(cells)
    return [caption.text() for caption in table.iter() if caption.tag == "caption"] + table_lines(rows)


@lru_cache(maxsize=256)
def _span(attribute: str | None) -> int:
    return int(attribute) or 1 if attribute and len(attribute) < 4 and attribute.isdecimal() else 1
