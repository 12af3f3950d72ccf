"""Measure the LLM methods on labelled filings, with replies from any model.

    llm_methods.py requests METHOD FOLDER DOCUMENT...       Write each full request to FOLDER/NAME.txt.
    llm_methods.py score METHOD FOLDER LABELS DOCUMENT...   Score FOLDER/NAME.json (the paper's: NAME.txt).
    llm_methods.py recall LABELS DOCUMENT...                Say what `grounded` sends and keeps of the labels.

NAME is a document's file name up to its first dot. `@list.txt` stands for the documents that it lists, one a
line. LABELS is a CSV file, or a folder of them, with `filing`, `net_income` and `amount`, and for `recall`
also `category`, `printed` and `anchor`. A filing's gap is its accepted gross amounts less the labels',
over the larger of net income and the labels' absolute total.
"""

import argparse
import csv
import json
import re
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import polars as pl

from corecast import read_filing
from corecast.core_earnings.findings import Reported
from corecast.core_earnings.grounded.replies import read_grounded
from corecast.core_earnings.paper.replies import read_paper
from corecast.core_earnings.readings.prompting import TURNS, evidence_for, load_prompts, prompt
from corecast.llm.messages import NoReply
from corecast.llm.tokens import count_tokens

CATEGORIES = {"impairment": "other", "disposal": "asset_sale", "tax": "unusual_tax"}
NEAR = 200  # characters between an amount and the words of its label
CLOSE = 0.05  # a gap


def name_of(document):
    return Path(document).name.partition(".")[0]


def read_labels(path):
    labels = defaultdict(list)
    for file in sorted(path.glob("*.csv")) if path.is_dir() else [path]:
        for label in csv.DictReader(file.read_text("utf-8").splitlines(keepends=True)):
            labels[label["filing"]].append(label | {"amount": float(label["amount"] or 0)})
    return dict(labels)


def base(labels):
    """What a filing's gap is a share of."""
    return max(abs(float(labels[0]["net_income"])), sum(abs(each["amount"]) for each in labels))


def conversation(method, filing):
    return prompt(method, filing, load_prompts(), 10**7, "refuse", 0).conversation


def token_share(method, filing, reply=""):
    """A method's tokens with its last reply, over `sequential`'s with no replies, which flatters that."""
    tokens, most = (sum(conversation(each, filing).input_tokens()) for each in (method, "sequential"))
    return (tokens + count_tokens(reply)) / most


def timed(work, filing):
    """The result and CPU seconds of some work on a copy of a filing, of which only the text is cached."""
    filing.contents()
    start = time.process_time()
    return work(replace(filing)), time.process_time() - start


def request_text(method, filing):
    asked = conversation(method, filing)
    parts = [("SYSTEM", asked.system)]
    parts += [(f"USER, TURN {at} OF {len(asked.turns)}", turn) for at, turn in enumerate(asked.turns, 1)]
    parts += [("JSON SCHEMA OF THE REPLY", json.dumps(asked.schema))] if asked.schema else []
    return "\n\n".join(f"===== {title} =====\n{text}" for title, text in parts) + "\n"


def unit_errors(amounts, labels):
    """How many amounts are a label's digits in another unit, or dwarf the filing's own figures."""
    sizes = [abs(each["amount"]) for each in labels if each["amount"]]

    def matches(amount, scales):
        return any(abs(abs(amount) * scale / size - 1) < 0.005 for size in sizes for scale in scales)

    return sum(
        abs(each) > 30 * base(labels) or (matches(each, (1e-6, 1e-3, 1e3, 1e6)) and not matches(each, [1]))
        for each in amounts
    )


def score(method, filing, reply, labels):
    """One filing's figures. A reply that is missing or unusable has no gap, and counts as not close."""
    reported = Reported(float(labels[0]["net_income"]))

    def check(copy):
        is_grounded = method == "grounded"
        return read_grounded(reply, copy, reported) if is_grounded else read_paper(method, reply, reported)

    seconds = timed(lambda copy: conversation(method, copy), filing)[1]
    row = dict.fromkeys(["gap", "items", "rejected", "unit_errors", "check_cpu", "failure"])
    try:
        findings, row["check_cpu"] = timed(check, filing)
        amounts = [each.amount for each in findings.adjustments if each.category != "minority_interest"]
        row["gap"] = abs(sum(amounts) - sum(each["amount"] for each in labels)) / base(labels)
        row["items"], row["rejected"] = len(amounts), len(findings.rejections)
        row["unit_errors"] = unit_errors(amounts, labels)
    except NoReply as error:
        row["failure"] = str(error) if reply else "no reply"
    return row | {"token_share": token_share(method, filing, reply), "request_cpu": seconds}


def plain(text):
    return " ".join(re.findall(r"\d[\d,]*\d(?:\.\d+)?|\d(?:\.\d+)?|[^\W\d]+", text.casefold()))


def is_sent(evidence, label):
    """Whether the evidence has the labelled passage, or a line with the amount near most of its words."""
    if f" {plain(label['anchor'])} " in f" {plain(evidence)} ":
        return True
    words = set(re.findall(r"[a-z]{4,}", label["anchor"].casefold()))
    for line in map(plain, evidence.split("\n")):
        for printed in label["printed"].split(" | "):
            for found in re.finditer(rf"(?<!\S){re.escape(plain(printed))}(?!\S)", line):
                near = set(line[max(0, found.start() - NEAR) : found.end() + NEAR].split())
                if 2 * len(words & near) > len(words):
                    return True
    return False


def recall(filing, labels):
    """Each label's fate, if a model were to quote its passage. Code must keep it, in the right dollars."""
    evidence, known = evidence_for(filing), [each for each in labels if each["amount"]]
    items = [
        {
            "description": str(number),
            "category": CATEGORIES.get(label["category"], label["category"]),
            "quote": label["anchor"],
            "amount": next((each for each in label["printed"].split(" | ") if each in label["anchor"]), ""),
            "effect": "charge" if label["amount"] > 0 else "gain",
        }
        for number, label in enumerate(known)
    ]
    findings = read_grounded(json.dumps({"items": items}), filing, Reported(1.0))
    verdicts = {each.description: each.reason for each in findings.rejections}
    for each in findings.adjustments:
        is_right = abs(each.amount / known[int(each.description)]["amount"] - 1) < 0.03
        verdicts[each.description] = "kept" if is_right else f"misread as {each.amount}"
    return [
        {
            "weight": abs(label["amount"]) / base(labels),
            "is_sent": is_sent(evidence, label),
            "verdict": verdicts[str(number)],
            "anchor": label["anchor"],
        }
        for number, label in enumerate(known)
    ]


def print_scores(rows):
    table = pl.DataFrame(rows, infer_schema_length=None).cast({"gap": float, "check_cpu": float})
    close, gap = (pl.col("gap") < CLOSE).sum(), pl.col("gap")
    worst = pl.col("token_share", "request_cpu", "check_cpu")
    print(table)
    print(table.select(pl.len(), close=close, median_gap=gap.median(), unit_errors=pl.sum("unit_errors")))
    print(table.select(worst.mean().name.prefix("mean_"), worst.max().name.prefix("max_")))


def print_recall(rows):
    table, weight = pl.DataFrame(rows), pl.col("weight")
    fates = {"sent": pl.col("is_sent"), "kept": pl.col("verdict") == "kept"}
    fates["both"] = fates["sent"] & fates["kept"]
    print(table.filter(~fates["both"]))
    print(table.select(pl.len(), **{name: fate.sum() for name, fate in fates.items()}))
    print(table.select(**{name: weight.filter(fate).sum() / weight.sum() for name, fate in fates.items()}))


def main():
    parser = argparse.ArgumentParser(usage=__doc__, fromfile_prefix_chars="@")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, paths in {"requests": ["folder"], "score": ["folder", "labels"], "recall": ["labels"]}.items():
        command = commands.add_parser(name)
        if "folder" in paths:
            command.add_argument("method", choices=TURNS)
        for path in paths:
            command.add_argument(path, type=Path)
        command.add_argument("documents", nargs="+")
    args, rows = parser.parse_args(), []
    labels = read_labels(args.labels) if "labels" in args else None
    for document in filter(None, args.documents):
        if labels is not None and name_of(document) not in labels:
            print(f"{document} has no labels, so it is left out.")
            continue
        name, filing = name_of(document), read_filing(document)
        if args.command == "requests":
            args.folder.mkdir(parents=True, exist_ok=True)
            (args.folder / f"{name}.txt").write_text(request_text(args.method, filing), "utf-8")
        elif args.command == "score":
            file = args.folder / f"{name}.{'json' if args.method == 'grounded' else 'txt'}"
            reply = file.read_text("utf-8") if file.exists() else ""
            rows.append({"filing": name} | score(args.method, filing, reply, labels[name]))
        else:
            rows += [{"filing": name} | each for each in recall(filing, labels[name])]
    with pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=250, fmt_str_lengths=90, float_precision=3):
        if rows:
            (print_scores if args.command == "score" else print_recall)(rows)


if __name__ == "__main__":
    main()
