"""What `grounded` sends of labelled filings, and whether code reads the labelled passages rightly.

    uv run python benchmarks/core_earnings/evidence.py LABELS.csv FILINGS_DIR [--misses]

The labels need `filing`, `amount`, `printed` and `anchor`. In the order of their names, filings
alternate between those that the rules were tuned on and those held back.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from corecast import read_filing
from corecast.core_earnings.layout import Layout
from corecast.core_earnings.prompting import evidence_for, load_prompts, prompt
from corecast.core_earnings.quotes import Quotes, Rejected

NEAR = 200  # characters between an amount and the words of its label


def plain(text):
    return " ".join(re.findall(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?|[^\W\d]+", text.casefold()))


def holds(evidence, label):
    """The labelled passage itself; or else a line with the amount near most of that passage's words."""
    if f" {plain(label['anchor'])} " in f" {plain(evidence)} ":
        return "passage"
    words = set(re.findall(r"[a-z]{4,}", label["anchor"].casefold()))
    for line in map(plain, evidence.split("\n")):
        for printed in label["printed"].split(" | "):
            for found in re.finditer(rf"(?<!\S){re.escape(printed)}(?!\S)", line):
                near = set(line[max(0, found.start() - NEAR) : found.end() + NEAR].split())
                if 2 * len(words & near) > len(words):
                    return "elsewhere"
    return "missed"


def reads(quotes, label):
    """Given the labelled passage as a quote, code must accept it and find the amount in dollars."""
    for printed in label["printed"].split(" | "):
        try:
            size = quotes.cite(label["anchor"], printed).size
        except Rejected as error:
            verdict = str(error)
            if "not in the quote" not in verdict:
                break
        else:
            return "right" if abs(size / abs(float(label["amount"])) - 1) < 0.03 else f"misread as {size}"
    return verdict


def measure(labels_path, folder, halves=("tuned", "held back"), misses=False):
    labels = defaultdict(list)
    for label in csv.DictReader(Path(labels_path).read_text("utf-8").splitlines()):
        labels[label["filing"]] += [label] if label["amount"] else []
    totals, shares = defaultdict(Counter), []
    for number, name in enumerate(sorted(labels)):
        if (half := ("tuned", "held back")[number % 2]) not in halves:
            continue
        filing = read_filing(next(Path(folder).glob(f"{name}.*")))
        # Counted with empty replies, which flatters `sequential`.
        tokens = {
            method: sum(
                prompt(method, filing, load_prompts(), 10**6, "refuse", 0).conversation.input_tokens()
            )
            for method in ("grounded", "sequential")
        }
        shares.append(tokens["grounded"] / tokens["sequential"])
        totals[half].update(tokens)
        evidence, quotes = evidence_for(filing), Quotes(Layout(filing.text, filing.identity.period_end))
        for label in labels[name]:
            held, read = holds(evidence, label), reads(quotes, label)
            totals[half].update(["items", held, read])
            if misses and (held, read) != ("passage", "right"):
                print(name, held, read, label["anchor"], sep=" | ")
    return totals, shares


if __name__ == "__main__":
    totals, shares = measure(*sys.argv[1:3], misses="--misses" in sys.argv)
    print("| Filings | Items | In the evidence | As the labelled passage | Read rightly | Token share |")
    for half, n in (totals | {"all": sum(totals.values(), Counter())}).items():
        cells = half, n["items"], n["passage"] + n["elsewhere"], n["passage"], n["right"]
        print("|", *(f"{cell} |" for cell in cells), f"{n['grounded'] / n['sequential']:.1%} |")
    print(f"The largest share of tokens in one filing: {max(shares):.1%}")
