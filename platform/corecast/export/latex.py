r"""LaTeX tables to `\input`. Columns that do not fit the page go on in further panels."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import polars as pl

from corecast.export.extract import Extract, refuse_long_text

PAGE, TEXT, GAP = 116, 28, 2  # characters across the page, in a column before it wraps, and between two
PLACES = {1000: 0, 10: 2, 0.1: 3}  # a column's decimals, by its typical size; below these, 4
SYMBOLS = str.maketrans(
    {mark: "\\" + mark for mark in "#$%&_{}"}
    | {mark: f"{{{mark}}}" for mark in "-[]*'"}  # no ligature, and no argument to the command before
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "|": r"\textbar{}"}
    | {
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
        "‑": "{-}",
    }
)
UNPRINTABLE = re.compile(r"[^ -~¡-ÿŁłŒœŠšŽž‑–—‘’“”•…€™]|[«»ÐÞðþ]")  # by pdfLaTeX, with no further package


def escape(text: str) -> str:
    return _printable(text).translate(SYMBOLS)


def _printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda mark: f"<U+{ord(mark[0]):04X}>", " ".join(text.split()))


def write(extract: Extract, path: Path) -> None:
    extract.refuse_over("LaTeX", rows=10_000, cells=200_000)
    rows = pl.concat(extract.batches()).drop("datadate", "simulated", strict=False)  # the caption has that
    refuse_long_text(rows, "LaTeX", 1_500)  # a row cannot run over a page
    columns = {column.name: _Printed.of(column) for column in rows}
    lines = [r"% Needs \usepackage{booktabs,longtable}", r"\begingroup\scriptsize\setlength{\tabcolsep}{3pt}"]
    title = escape(extract.title)
    caption = rf"\caption{{{title}}}\\"
    for panel in _panels(columns, [name for name in columns if name in ("ticker", *extract.key)]):
        lines += _table([column for name, column in columns.items() if name in panel], caption)
        caption = rf"\caption*{{{title} (Continued)}}\\"
        lines.append(r"\addtocounter{table}{-1}")
    notes = [f"{name}: {label.rstrip('.')}." for name, label in extract.labels.items() if name in columns]
    lines += [r"\stepcounter{table}\noindent", *map(escape, [*notes, *extract.notes]), r"\par\endgroup", ""]
    path.write_text("\n".join(lines), encoding="utf-8", newline="")


class _Printed(NamedTuple):
    heading: list[str]  # its lines
    cells: list[str]
    width: int  # in characters
    numeric: bool

    @classmethod
    def of(cls, column: pl.Series) -> "_Printed":
        numeric, heading = column.dtype.is_numeric(), column.name.split("_")
        spec = "," if numeric and not re.search("year$|^cik$|^sic$|_from$", column.name) else ""
        if column.dtype.is_float():
            typical = column.filter(column != 0).abs().median()
            places = next(
                (p for least, p in PLACES.items() if isinstance(typical, float) and typical >= least), 4
            )
            spec = f"z,.{places}f"
        texts = ["" if value is None else _printable(format(value, spec)) for value in column]
        width = max(map(len, [*heading, *texts]))
        if numeric:
            return cls(heading, [text.replace("-", "$-$") for text in texts], width, numeric)
        return cls(heading, list(map(_wrapping if width > TEXT else escape, texts)), width, numeric)


def _wrapping(text: str) -> str:
    """Escaped text that may also break within words, as a tag or an address has no spaces to break at."""
    words = (r"\allowbreak{}".join(map(escape, re.findall(".{1,8}", word))) for word in text.split())
    return r"\raggedright " + " ".join(words)


def _panels(columns: Mapping[str, _Printed], repeated: list[str]) -> Iterator[list[str]]:
    """Group the columns into page-wide panels, each of which has the `repeated` ones."""
    panel = list(repeated)
    for name in (name for name in columns if name not in repeated):
        if panel != repeated and sum(min(columns[each].width, TEXT) + GAP for each in (*panel, name)) > PAGE:
            yield panel
            panel = list(repeated)
        panel.append(name)
    yield panel


def _table(columns: list[_Printed], caption: str) -> list[str]:
    wrapped = [column.width > TEXT and not column.numeric for column in columns]
    spare = PAGE - sum(GAP + min(column.width, TEXT) for column in columns)
    room = max(TEXT + spare / max(sum(wrapped), 1), TEXT / 2)
    layout = "".join(
        rf"p{{{min(room, column.width) / PAGE:.2f}\linewidth}}" if wraps else "lr"[column.numeric]
        for column, wraps in zip(columns, wrapped, strict=True)
    )
    headings = (
        rf"\shortstack[{'lr'[column.numeric]}]{{"
        + r"\\".join(rf"\strut {escape(w)}" for w in column.heading)
        + "}"
        for column in columns
    )
    head = [r"\toprule", _line(headings), r"\midrule"]
    body = map(_line, zip(*(column.cells for column in columns), strict=True))
    start = [
        rf"\begin{{longtable}}{{@{{}}{layout}@{{}}}}",
        caption,
        *head,
        r"\endfirsthead",
        *head,
        r"\endhead",
    ]
    return [*start, *body, r"\bottomrule", r"\end{longtable}"]


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \tabularnewline"
