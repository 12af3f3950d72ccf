"""From an HTML tree to pages of lines.

Marks are planted in the tree wherever a line or a page ends, and the parser then flattens it in one call.
That is several times faster than a walk in Python, and needs no recursion.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corecast.filings import plain_text
from corecast.filings.tables import Cell, table_lines

LINE, PAGE = "\x01", "\x02"

_BLOCKS = "div,p,li,dt,dd,ul,ol,h1,h2,h3,h4,h5,h6,center,blockquote,caption,address,section,article"
_UNSEEN = r'head,title,script,style,ix\:header,[style*="display:none" i],[style*="display: none" i]'
_RAISED = 'sup,[style*="super"],span[style*="top:-"]'
_INDENTED = 'span[style*="padding-left"],[style*="inline-block"]'
_INLINE = re.compile(r"display:\s*inline", re.I)
_PAGE_BREAK = re.compile(r"break-(before|after):\s*(?:always|page)", re.I)
_LAYOUT_CELL = 400  # a cell with more characters than this, in several paragraphs, is a piece of the page


def html_pages(tree: LexborHTMLParser) -> list[list[str]]:
    """Each paragraph and each table row is one line. The tree is used up."""
    for node in tree.css(_UNSEEN)[::-1]:
        node.decompose()
    for node in tree.css(_INDENTED):
        node.insert_before(" ")
    for node in tree.css(_RAISED):
        if node.text().strip().isdigit():  # a footnote's number must not become a digit of the amount
            node.insert_before(" ")
    for node in tree.tags("br"):
        node.insert_before(LINE)
    for node in tree.tags("hr"):
        node.insert_before(PAGE)
    for node in tree.css(f"{_BLOCKS},table"):
        _mark_block(node)
    for node in tree.tags("pre")[::-1]:
        pages = plain_text.text_pages(node.text().replace(LINE, "\n").replace(PAGE, "\f"))
        node.replace_with(LINE + PAGE.join(LINE.join(page) for page in pages).replace(" ", "\x03") + LINE)
    for table in tree.tags("table")[::-1]:  # inner tables first
        table.replace_with(LINE + LINE.join(_table(table)) + LINE)
    text = _visible(tree.text()).replace("\x03", " ")
    return [[line for part in page.split(LINE) if (line := part.strip())] for page in text.split(PAGE)]


def _mark_block(node: LexborNode) -> None:
    style = node.attrs.sget("style")
    before = after = LINE
    if "nline" in style and _INLINE.search(style):
        return
    if ("reak-" in style or "REAK-" in style) and (side := _PAGE_BREAK.search(style)):
        before, after = (PAGE, LINE) if side[1].lower() == "before" else (LINE, PAGE)
    node.insert_before(before)
    node.insert_after(after)


def _visible(text: str) -> str:
    for invisible in "\u200b\ufeff\xad":
        text = text.replace(invisible, "")
    return " ".join(text.split())


def _table(table: LexborNode) -> list[str]:
    rows: list[list[Cell]] = []
    taken: dict[tuple[int, int], int] = {}  # (row, column) -> width of a cell that hangs down from above
    for number, row in enumerate(table.css("tr")):
        cells, column = [], 0
        for node in row.iter():
            if not node.is_element_node:
                continue
            while taken and (number, column) in taken:
                column += taken.pop((number, column))
            attributes = node.attrs
            width = _span(attributes.get("colspan"))
            if "rowspan" in attributes:
                taken |= {(number + below, column): width for below in range(1, _span(attributes["rowspan"]))}
            if text := node.text().strip(" \n\xa0\x01\x02"):
                if len(text) > _LAYOUT_CELL and LINE in text:
                    return [cell.text() for cell in table.css("td,th,caption")]
                if text := _visible(text.replace(LINE, " ").replace(PAGE, " ")):
                    cells.append((column, column + width, text))
            column += width
        if cells:
            rows.append(cells)
    return [caption.text() for caption in table.iter() if caption.tag == "caption"] + table_lines(rows)


def _span(attribute: str | None) -> int:
    return int(attribute) or 1 if attribute and len(attribute) < 4 and attribute.isdecimal() else 1
