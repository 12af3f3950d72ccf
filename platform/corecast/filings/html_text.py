"""From HTML to pages of lines.

One walk gathers the tree's text, with a mark wherever a line or a page ends. The tree outgrows the
processor's cache, so each further pass over it is slow, even a search by the parser.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborNode

from corecast.filings import plain_text
from corecast.filings.html_tables import Cell, table_lines
from corecast.filings.html_tree import MAX_TABLES, parse_html

LINE, PAGE, SPACE = "\x01", "\x02", "\x03"
SUPERSCRIPT = "raised"

_BLOCKS = re.compile("div|p|li|d[td]|[uo]l|h[1-6]|center|blockquote|caption|address|section|article|table")
_HIDDEN_TAGS = ("head", "title", "script", "style", "ix:header")
_PAGE_BREAK = re.compile(r"break-(before|after):(?:always|page)")
_ENDS, _COLLAPSES = re.compile(f"[{LINE}{PAGE}]"), re.compile(r"[ \t\r\n]+")
_BLANK = f" \n\xa0{LINE}{PAGE}"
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
    tree = parse_html(source)
    return [
        [line.replace(SPACE, " ") for part in page.split(LINE) if (line := _visible(part, _ROW))]
        for page in (_text(tree.root) if tree.root else "").split(PAGE)
    ]


def _text(element: LexborNode, depth: int = 0, in_pre: bool = False) -> str:
    """The text within an element, with its marks. `depth` counts the tables and `pre` elements around it.

    Only those two recurse: old filings leave other elements open by the thousand.
    """
    pieces: list[str] = []
    entered: list[tuple[LexborNode, str]] = []  # each open element, and the mark that will follow it
    node = element.first_child
    while node is not None or entered:
        if node is None:
            node, after = entered.pop()
            pieces.append(after)
        elif (tag := node.tag) == "-text":
            pieces.append(node.text_content or "")
        elif node.is_element_node and (marks := _marks(tag, node.attrs.get("style"))):
            before, after = marks
            if before is SUPERSCRIPT:  # a footnote's number must not become a digit of an amount
                before = " " if node.text().strip().isdigit() else ""
            pieces.append(before)
            if tag == "table" and not in_pre and depth < MAX_TABLES:
                pieces += LINE, LINE.join(_table(node, depth + 1)), LINE, after
            elif tag == "pre" and depth < MAX_TABLES:
                pieces += LINE, _preformatted(_text(node, depth + 1, in_pre=True)), LINE, after
            else:
                entered.append((node, after))
                node = node.first_child
                continue
        node = node.next
    return "".join(pieces)


@lru_cache(maxsize=4096)
def _marks(tag: str, style: str | None) -> tuple[str, str] | None:
    """What goes before and after an element; None if hidden. An inline one adds a space only to indent."""
    style = "".join((style or "").lower().split())
    if tag in _HIDDEN_TAGS or "display:none" in style or (tag == "span" and "visibility:hidden" in style):
        return None
    if tag in ("br", "hr"):
        return PAGE if tag == "hr" or _PAGE_BREAK.search(style) else LINE, ""
    if _BLOCKS.fullmatch(tag) and "display:inline" not in style:
        side = _PAGE_BREAK.search(style)
        return (LINE, LINE) if not side else (PAGE, LINE) if side[1] == "before" else (LINE, PAGE)
    if tag == "sup" or "align:super" in style or (tag == "span" and ";top:-" in style):
        return SUPERSCRIPT, ""
    indents = tag not in ("tr", "td", "th") and ("padding-left" in style or "inline-block" in style)
    return " " if indents else "", ""


def _preformatted(text: str) -> str:
    pages = plain_text.text_pages(text.translate({ord(LINE): "\n", ord(PAGE): "\f", 0xA0: " "}))
    return PAGE.join(LINE.join(page) for page in pages).replace(" ", SPACE)


def _visible(text: str, row: re.Pattern[str]) -> str:
    """The text on one line, with single spaces but for those that line up a `row`."""
    if text.isprintable() and "  " not in text:  # most text, which has no other kind of space
        return text.strip()
    if _GAP.search(text):
        text = " ".join(_keep_columns(line, row) if _GAP.search(line) else line for line in _ENDS.split(text))
    for invisible in "\u200b\ufeff\xad":
        text = text.replace(invisible, "")
    return " ".join(text.replace(LINE, " ").replace(PAGE, " ").split())


def _keep_columns(line: str, row: re.Pattern[str]) -> str:
    """Protect the spacing of a row that no-break spaces line up, so that it reads like a plain-text row."""
    shown = plain_text.table_row(_COLLAPSES.sub(" ", line).strip(" ").replace("\xa0", " "))
    return shown.replace(" ", SPACE) if row.search(shown[-_WIDEST_ROW:]) else line


def _table(table: LexborNode, depth: int) -> list[str]:
    """A table's lines. One that only lays the page out gives its cells' text instead."""
    parts = _shown(table)
    captions = [_text(part, depth) for part in parts if part.tag == "caption"]
    rows: dict[int, list[Cell]] = defaultdict(list)
    texts, is_layout = [], False
    for row, start, end, cell in _grid([row for part in parts for row in _shown(part) if row.tag == "tr"]):
        texts.append(text := _text(cell, depth))
        text = text.strip(_BLANK)
        is_layout = is_layout or (len(text) > _LAYOUT_CELL and LINE in text)
        if text and not is_layout and (text := _visible(text, _TWO_NUMBERS)):
            rows[row].append((start, end, text))
    return captions + (texts if is_layout else table_lines(list(rows.values())))


def _grid(rows: list[LexborNode]) -> Iterator[tuple[int, int, int, LexborNode]]:
    """Each cell that holds anything, after its row, its first column and the column after its last."""
    spanning: dict[int, tuple[int, int]] = {}  # column -> last row and width of a cell that spans rows
    for number, row in enumerate(rows):
        column = 0
        for cell in row.iter():
            attributes = cell.attributes
            if not (cell.is_element_node and _marks(cell.tag, attributes.get("style"))):
                continue
            width = _span(attributes.get("colspan"))
            while column in spanning and spanning[column][0] >= number:
                column += spanning[column][1]
            if "rowspan" in attributes:
                spanning[column] = (number + min(_span(attributes["rowspan"]), _MAX_ROWSPAN) - 1, width)
            if cell.first_child is not None:
                yield number, column, column + width, cell
            column += width


def _shown(element: LexborNode) -> list[LexborNode]:
    """The children that are elements, and not hidden."""
    return [
        node for node in element.iter() if node.is_element_node and _marks(node.tag, node.attrs.get("style"))
    ]


@lru_cache(maxsize=256)
def _span(attribute: str | None) -> int:
    return int(attribute) or 1 if attribute and len(attribute) < 4 and attribute.isdecimal() else 1
