"""What `grounded` sends of labelled filings, and whether code reads the labelled passages rightly.

    uv run python benchmarks/core_earnings/evidence.py LABELS.csv FILINGS_DIR [--misses]

The labels need `filing`, `category`, `amount`, `printed` and `anchor`. In order of name, filings
alternate between those that the rules were tuned on and those held back.
"""

import csv
import json
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from corecast import read_filing
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.core_earnings.readings.prompting import evidence_for, load_prompts, prompt

CATEGORIES = {"impairment": "asset_impairment", "disposal": "asset_sale", "tax": "unusual_tax"}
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


def verdicts(filing, labels):
    """Play a model that gives the labelled passages as quotes. Code must keep each, in the right dollars."""
    items = [
        {
            "description": str(number),
            "category": CATEGORIES.get(label["category"], label["category"]),
            "quote": label["anchor"],
            "amount": next(each for each in label["printed"].split(" | ") if each in label["anchor"]),
            "effect": "charge" if float(label["amount"]) > 0 else "gain",
        }
        for number, label in enumerate(labels)
    ]
    findings = read_grounded(json.dumps({"items": items}), filing, Reported(1.0, 1.0, 1.0))
    found = {each.description: each.reason for each in findings.rejections}
    for each in findings.adjustments:
        is_right = abs(each.amount / float(labels[int(each.description)]["amount"]) - 1) < 0.03
        found[each.description] = "right" if is_right else f"misread as {each.amount}"
    return [found[item["description"]] for item in items]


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
        evidence = evidence_for(filing)
        for label, read in zip(labels[name], verdicts(filing, labels[name]), strict=True):
            held = holds(evidence, label)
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
