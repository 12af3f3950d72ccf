"""A page in the terminal."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text as Styled

from corecast.report.model import Beside, Block, Choice, Figures, Grid, Line, Page, Section, Terms, Text
from corecast.report.wording import DASH
from corecast_app.terminal import printable

WIDTH, BRIDGE = 120, 80
GAP, LABEL = 2, 10  # between columns; the least that the first is cut to
STYLES = {"heading": "italic", "note": "dim", "warning": "yellow"}


def print_page(console: Console, page: Page) -> None:
    console.print(printable(page.title), style="bold")
    print_blocks(console, page.blocks)


def print_blocks(console: Console, blocks: Iterable[Block], depth: int = 0) -> None:
    """Print all but the charts, whose figures the tables hold."""
    width = min(console.width, WIDTH)
    for block in blocks:
        match block:
            case Section():
                console.print(
                    printable(f"\n{block.title}"), style="bold" if depth else "bold underline", width=width
                )
                print_blocks(console, block.blocks, depth + 1)
            case Choice():
                print_blocks(console, (each for each in block.options if each.key in block.usual), depth)
            case Beside():
                print_blocks(console, [*block.left, *block.right], depth)
            case Text(after=None):
                console.print(_words(block), width=width)
                if block.link:
                    console.print(printable(block.link), style="dim", soft_wrap=True)
            case Figures():
                console.print(_columns(block.items, "left", "right", "left"), width=width)
            case Terms():
                console.print(_columns(block.items, "left", "left"), width=width)
            case Grid():
                for part in _grid(block, width):
                    console.print(part, width=width, crop=False)


def _words(text: Text) -> RenderableType:
    if text.tone == "point":
        return _columns([("-", text.words)], "left", "left", gap=1)
    words = printable("\n" * (text.tone == "heading") + text.words)
    words.stylize(STYLES.get(text.tone, ""))
    return words


def _columns(rows: Iterable[Iterable[str]], *sides: str, gap: int = GAP) -> Table:
    table = Table.grid(padding=(0, gap))
    for side in sides:
        table.add_column(justify="right" if side == "right" else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(printable, row))
    return table


def _grid(grid: Grid, width: int) -> Iterator[RenderableType]:
    """A table whose lines may have details under them, across all its columns."""
    rows = [row for row in (grid.headers, *(line.cells for line in grid.lines)) if len(row) > 1]
    widths = [
        max(cell_len(part) for each in column for part in each.split("\n"))
        for column in zip(*rows, strict=True)
    ]
    kept = list(range(1, len(widths)))

    def rest() -> int:
        return sum(widths[n] + GAP for n in kept)

    while grid.across and len(kept) > 1 and min(widths[0], 30) + rest() > width:
        del kept[0]
    wanted = widths[0] if grid.headers else BRIDGE - rest()
    first = max(min(wanted, width - rest()), min(wanted, LABEL))

    def row(line: Line) -> Table:
        table = Table.grid(padding=(0, GAP))
        is_name = "\n" in line.cells[0]  # a ticker over a name, which may be cut
        table.add_column(width=first, overflow="ellipsis" if is_name else "fold", no_wrap=is_name)
        for n in kept:
            table.add_column(width=widths[n], justify="right", overflow="fold")
        table.add_row(*(printable(line.cells[n]) for n in (0, *kept)), style="bold" * line.strong)
        return table

    if grid.headers:
        yield row(Line(grid.headers))
        yield Styled(box.SIMPLE.head_row_horizontal * min(first + rest(), width), "dim")
    for line in grid.lines:
        if grid.across and {line.cells[n] for n in kept} <= {"", DASH}:
            continue  # Its figures are in the periods that were left out.
        yield row(line) if len(line.cells) > 1 else Styled.assemble(printable(line.cells[0]), style="bold")
        for words in line.details:
            yield Padding(printable(words), (0, 0, 0, 4), style="dim", expand=False)
