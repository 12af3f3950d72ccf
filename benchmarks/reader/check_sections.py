"""Score Items 1, 1A, 7 and 8 against labels.csv: `check_sections.py [corecast] [doc2dict] [edgartools]`.

A label gives an Item's place in the file's letters, which no reader's layout affects. Both the labelled text
and a reader's answer are cut into tiles. The answer is right if it holds nine tenths of the label's tiles,
and no more than a tenth of its own come from elsewhere in the file.
"""

import csv
import gzip
import html
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import FILINGS, HERE, Peers, manifest

from corecast.filings import read_filing

TILE = 25  # letters
SLACK = 8  # tiles: a heading, in an Item of one sentence

peers = cache(Peers)


def letters(text: str) -> str:
    return re.sub("[^a-z]+", "", text.lower())


def source_letters(source: str) -> str:
    return letters(html.unescape(re.sub(r"<[/!?a-zA-Z][^<>]*>", "", source)))


def tiles(text: str) -> list[str]:
    return [text[start : start + TILE] for start in range(0, len(text) - TILE + 1, TILE)]


def windows(text: str) -> set[str]:
    return {text[start : start + TILE] for start in range(len(text))}


def is_right(answer: str, label: str, whole: set[str]) -> bool:
    given, wanted = windows(answer), windows(label)
    missed = sum(tile not in given for tile in tiles(label))
    foreign = sum(tile in whole and tile not in wanted for tile in tiles(answer))
    return (
        bool(answer)
        and missed <= max(len(label) / TILE / 10, SLACK)
        and foreign <= max(len(answer) / TILE / 10, SLACK)
    )


def answers(reader: str, path: Path, source: str) -> dict[str, str]:
    if reader == "corecast":
        return read_filing(path).sections
    main = re.search(r"(?s)<TEXT>(.*?)</TEXT>", source)  # the peers read one document, not a submission
    with TemporaryDirectory() as folder:
        (file := Path(folder, "main.htm")).write_text(main[1] if main else source, encoding="utf-8")
        return peers().ask(f"{reader} items", file)


def score(readers: list[str]) -> dict[tuple[str, str, str], Counter[bool]]:
    """(reader, group of filings, item) -> how many were right and wrong."""
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    with (HERE / "labels.csv").open() as file:
        for label in csv.DictReader(file):
            labels[label["file"]][label["item"]] = label["spans"]
    tally: dict[tuple[str, str, str], Counter[bool]] = defaultdict(Counter)
    for row in manifest("inline", "html", "sgml", "text"):
        source = gzip.decompress((FILINGS / row["file"]).read_bytes()).decode()
        stream = source_letters(source)
        whole = windows(stream)
        groups = (
            ["all"]
            + ["lone HTML"] * (row["kind"] in ("inline", "html"))
            + ["held back"] * (int(row["cik"]) % 3 == 2)
        )
        for reader in readers:
            found = answers(reader, FILINGS / row["file"], source)
            for item, spans in labels[row["file"]].items():
                if spans == "pointer":  # to something that is not in the file
                    tally[reader, "all", "pointers refused"][not found.get(item)] += 1
                    continue
                label = "".join(
                    stream[int(start) : int(stop)] for start, stop in re.findall(r"(\d+)-(\d+)", spans)
                )
                if (
                    not (right := is_right(letters(found.get(item, "")), label, whole))
                    and reader == "corecast"
                ):
                    print(f"wrong: {row['file']}, Item {item}")
                for group in groups:
                    tally[reader, group, item][right] += 1
    return tally


if __name__ == "__main__":
    for key, count in sorted(score(sys.argv[1:] or ["corecast", "doc2dict", "edgartools"]).items()):
        print(
            "{:11}{:10}{:17}".format(*key),
            f"{count[True]:3}/{count.total():<3} {count[True] / count.total():6.1%}",
        )
