"""Compare our numeric facts with Arelle's and with the SEC's companyfacts.

`check_facts.py [arelle|sec|10-Q]` makes one of the three comparisons, and by default all.
"""

import json
import sys
import zipfile
from collections import Counter, defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from corpus import DATA, FILINGS, manifest, recent

from corecast.filings import read_facts
from corecast.filings.arelle_audit import disagreements
from corecast.filings.arelle_model import arelle_facts, arelle_model, lacks_taxonomy
from corecast.filings.submission import opened

TAXONOMY = DATA / "taxonomy" / "web-cache.zip"


def against_arelle(paths: list[Path], group: str) -> None:
    tally: Counter[str] = Counter()
    for path in paths:
        with opened(path) as submission:
            if not submission.tagged:
                continue
            with arelle_model(path, submission, TAXONOMY, validate=False) as (model, _):
                if submission.tagged[0].format == "instance" and lacks_taxonomy(model):
                    tally["instances that Arelle cannot load"] += 1
                    continue
                theirs = arelle_facts(model).frame()
        differences = disagreements(read_facts(path), theirs)
        tally.update(filings=1, facts=theirs["unit"].count(), differences=len(differences))
        for difference in differences:
            print(path.name, difference)
    print(f"Arelle, {group}:", dict(tally))


def against_companyfacts(rows: list[dict[str, str]]) -> None:
    tally: Counter[str] = Counter()
    with zipfile.ZipFile(DATA / "sec" / "companyfacts.zip") as archive:
        for row in rows:
            name = f"CIK{int(row['cik']):010}.json"
            if not row["accession"] or name not in archive.namelist():
                continue
            theirs = defaultdict(set)
            for taxonomy, tags in json.loads(archive.read(name))["facts"].items():
                for tag, body in tags.items():
                    for unit, facts in body["units"].items():
                        for fact in facts:
                            if fact["accn"] == row["accession"]:
                                theirs[f"{taxonomy}:{tag}", unit, fact.get("start"), fact["end"]].add(
                                    fact["val"]
                                )
            # companyfacts gives a period of one day no start, and cuts a unit's name at 20 characters.
            ours = {
                (concept, unit[:20], None if start in (None, end) else str(start), str(end)): value
                for concept, unit, start, end, dimensions, value, *_ in read_facts(
                    FILINGS / row["file"]
                ).rows()
                if unit and not dimensions
            }
            if not (ours and theirs):
                continue
            tally["filings"] += 1
            for key, values in theirs.items():
                outcome = (
                    "only theirs" if key not in ours else "equal" if values == {ours[key]} else "different"
                )
                tally[outcome] += 1
                if outcome != "equal":
                    print(row["file"], *key, "ours", ours.get(key), "theirs", *values)
    print("companyfacts:", dict(tally), f"{tally['equal'] / (tally['equal'] + tally['different']):.4%}")


def file_sets(folder: Path) -> list[Path]:
    """The entry points of the complete XBRL file sets, unpacked."""
    entries = []
    for line in (FILINGS / "xbrl" / "manifest.csv").read_text().splitlines()[1:]:
        file, entry = line.split(",")[:2]
        with zipfile.ZipFile(FILINGS / "xbrl" / file) as archive:
            archive.extractall(folder / file)
        entries.append(folder / file / entry)
    return entries


if __name__ == "__main__":
    tagged = manifest("inline", "instance", "sgml")
    asked = sys.argv[1:] or ["sec", "arelle", "10-Q"]
    if "sec" in asked:
        against_companyfacts(tagged)
    if "arelle" in asked:
        with TemporaryDirectory() as folder:
            against_arelle([FILINGS / row["file"] for row in tagged] + file_sets(Path(folder)), "10-Ks")
    if "10-Q" in asked:
        for group, paths in recent("10-Q").items():
            against_arelle(paths, f"10-Qs, {group}")
