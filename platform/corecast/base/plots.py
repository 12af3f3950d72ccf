"""Save a chart as a finished drawing."""

import zlib
from collections.abc import Mapping
from pathlib import Path

import altair as alt

from corecast.base.errors import CorecastError
from corecast.base.outputs import Output

FORMATS = ("html", "png", "svg", "pdf")
PAGE = b'<!doctype html><meta charset="utf-8"><title>%s</title>'
PNG_HEADER = 33  # bytes


def save(chart: alt.TopLevelMixin, path: Path, title: str, inputs: Mapping[str, Path] = {}) -> None:
    """Write the chart, which shows this fixed `title`. It may replace only a plot with the same one."""
    kind, words = path.suffix.lower().lstrip("."), title.encode()
    if kind not in FORMATS:
        raise CorecastError(f"Cannot save a plot as {path.name}. End its name in .{', .'.join(FORMATS)}.")
    with Output("plot", lambda old: words in old.read_bytes()).writing(path, inputs) as draft:
        chart.save(draft, format="svg" if kind == "html" else kind)  # type: ignore[arg-type]
        draft.write_bytes(_finished(draft.read_bytes(), kind, words))


def _finished(drawing: bytes, kind: str, title: bytes) -> bytes:
    """The file's bytes. They spell out the title, by which a later plot knows that it may replace them."""
    if kind == "png":
        chunk = b"tEXtTitle\0" + title
        sized = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
        return drawing[:PNG_HEADER] + sized + drawing[PNG_HEADER:]
    if kind == "pdf":
        body, word, end = drawing.rpartition(b"startxref")
        return b"%s%% %s\n%s%s" % (body, title, word, end)
    # The page holds a finished drawing and no script, so it needs no network and a name cannot run as code.
    return PAGE % title * (kind == "html") + drawing
