"""Score Items 1, 1A, 7 and 8 against labels.csv: `check_sections.py [corecast] [doc2dict] [edgartools]`.

A label gives an Item's place in the file's letters, which no reader's layout affects. Both the labelled text
and a reader's answer are cut into tiles. The answer is right if it holds nine tenths of the label's tiles,
and no more than a tenth of its own come from elsewhere in the file. A second column allows a quarter,
since a reader that rearranges tables can lose a tenth of the tiles and still have the right bounds.
"""

import csv
import gzip
import html
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import FILINGS, HERE, Peers, manifest

from corecast.filings import read_filing

TILE = 25  # letters
SHORTEST = 2_000  # letters; an Item of one sentence is not wrong for lack of its heading
TOLERANCES = (0.1, 0.25)

peers = cache(Peers)


def letters(text: str) -> str:
    return re.sub("[^a-z]+", "", text.lower())


def source_letters(source: str) -> str:
    return letters(html.unescape(re.sub(r"<[/!?a-zA-Z][^<>]*>", "", source)))


def tiles(text: str) -> list[str]:
    return [text[start : start + TILE] for start in range(0, len(text) - TILE + 1, TILE)]


def windows(text: str) -> set[str]:
    return {text[start : start + TILE] for start in range(len(text))}


def error(answer: str, label: str, whole: set[str]) -> float:
    """The larger of two shares: the label's tiles that are missed, and the answer's that are foreign."""
    if not answer:
        return 1.0
    given, wanted = windows(answer), windows(label)
    missed = sum(tile not in given for tile in tiles(label))
    foreign = sum(tile in whole and tile not in wanted for tile in tiles(answer))
    return TILE * max(missed / max(len(label), SHORTEST), foreign / max(len(answer), SHORTEST))


def answers(reader: str, path: Path, source: str) -> dict[str, str]:
    if reader == "corecast":
        return read_filing(path).sections
    main = re.search(r"(?s)<TEXT>(.*?)</TEXT>", source)  # the peers read one document, not a submission
    with TemporaryDirectory() as folder:
        (file := Path(folder, "main.htm")).write_text(main[1] if main else source, encoding="utf-8")
        return peers().ask(f"{reader} items", file)


def score(readers: list[str]) -> dict[tuple[str, str, str], list[float]]:
    """(reader, group of filings, item) -> each answer's error."""
    labels: dict[str, dict[str, str]] = defaultdict(dict)
    with (HERE / "labels.csv").open() as file:
        for label in csv.DictReader(file):
            labels[label["file"]][label["item"]] = label["spans"]
    tally: dict[tuple[str, str, str], list[float]] = defaultdict(list)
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
                    tally[reader, "all", "pointers refused"].append(bool(found.get(item)))
                    continue
                label = "".join(
                    stream[int(start) : int(stop)] for start, stop in re.findall(r"(\d+)-(\d+)", spans)
                )
                share = error(letters(found.get(item, "")), label, whole)
                if share > TOLERANCES[0] and reader == "corecast":
                    print(f"wrong: {row['file']}, Item {item}")
                for group in groups:
                    tally[reader, group, item].append(share)
    return tally


if __name__ == "__main__":
    for key, errors in sorted(score(sys.argv[1:] or ["corecast", "doc2dict", "edgartools"]).items()):
        counts = [sum(share <= tolerance for share in errors) for tolerance in TOLERANCES]
        print(
            "{:11}{:10}{:17}".format(*key), *(f"{n:4}/{len(errors):<4}{n / len(errors):6.1%}" for n in counts)
        )
