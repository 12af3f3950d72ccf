"""How near the `filing` method comes to labelled items and to a model's replies, and how long it takes.

    uv run python benchmarks/core_earnings/filing.py LABELS.csv FILINGS_DIR... [--replies DIR] [--each]

The labels need `filing`, `net_income` and `amount`; a folder of such files will do too. A filing's gap is its
items' gross sum less the labels', over the larger of net income and the labels' absolute total.
"""

import argparse
import csv
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from corecast import read_filing
from corecast.core_earnings.categories import CATEGORIES
from corecast.core_earnings.filing.method import find_items
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.replies import read_grounded

RATE = 0.21  # on both sides of a comparison of moves, where no tax is stated
LARGE_MOVE = 0.1  # of net income


def read(name, folders):
    """A filing with its text already read, its findings, and the CPU seconds that those took."""
    paths = (path for folder in folders for path in sorted(Path(folder).glob(f"{name}.*")))
    if not (path := next(paths, None)):
        raise SystemExit(f"No folder has a filing named {name}. Give its folder too.")
    filing = read_filing(path)
    filing.contents()
    start = time.process_time()
    findings = find_items(filing, Reported())
    return filing, findings, time.process_time() - start


def gaps(labels_path, folders):
    """Each labelled filing's name, gap and CPU seconds."""
    labels, path = defaultdict(list), Path(labels_path)
    for each in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
        for label in csv.DictReader(each.read_text("utf-8").splitlines()):
            labels[label["filing"]].append(label)
    for name, rows in sorted(labels.items()):
        _, findings, seconds = read(name, folders)
        amounts = [float(row["amount"]) for row in rows if row["amount"]]
        base = max(abs(float(rows[0]["net_income"])), sum(map(abs, amounts)))
        yield name, (sum(item.amount for item in findings.adjustments) - sum(amounts)) / base, seconds


def move(items):
    """What items add to net income after tax."""

    def tax(item):
        usual = 0 if item.untaxed or CATEGORIES[item.category].untaxed else RATE * item.amount
        return usual if item.stated_tax is None else item.stated_tax

    return sum(item.amount - tax(item) for item in items)


def shares_of_moves(replies, folders):
    """For each reply that moves net income by over a tenth, the share of that move that `filing` makes."""
    for path in sorted(Path(replies).glob("*.json")):
        filing, findings, _ = read(path.stem, folders)
        if net_income := findings.reported.net_income:
            theirs = move(read_grounded(path.read_text("utf-8"), filing, findings.reported).adjustments)
            if abs(theirs / net_income) > LARGE_MOVE:
                yield path.stem, move(findings.adjustments) / theirs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels")
    parser.add_argument("folders", nargs="+")
    parser.add_argument("--replies", help="a folder of replies to `grounded`, each named after its filing")
    parser.add_argument("--each", action="store_true", help="print each filing's figure too")
    options = parser.parse_args()
    found = list(gaps(options.labels, options.folders))
    for name, gap, seconds in found if options.each else []:
        print(f"{name}: gap {gap:+.1%} in {seconds:.3f} s")
    sizes, times = [abs(gap) for _, gap, _ in found], [seconds for *_, seconds in found]
    near, far = sum(size < 0.05 for size in sizes), sum(size > 0.6 for size in sizes)
    print(f"Of {len(sizes)} filings, the gap is under 5% in {near} and over 60% in {far}")
    print(f"Gap: median {median(sizes):.1%}, largest {max(sizes):.1%}")
    print(f"CPU seconds a filing: mean {fmean(times):.3f}, most {max(times):.3f}")
    if options.replies:
        shares = dict(shares_of_moves(options.replies, options.folders))
        for name, share in shares.items() if options.each else []:
            print(f"{name}: {share:.0%} of the move")
        made = sum(share >= 0.5 for share in shares.values())
        print(f"Of {len(shares)} large moves, `filing` makes at least half of {made}")
