"""Estimate tokens offline. A tokenizer's vocabulary needs a download, and differs from model to model."""

import re

# As OpenAI's tokenizers cut text: a common word, up to three digits, a short run of marks or a line break.
_TOKEN = re.compile(r"[A-Za-z]{1,12}|\d{1,3}| (?=\d)|[!-/:-@\[-`{-~]{1,3}|\n+|[^\x00-\x7f]")


def count_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))
