"""Whole numbers that are written in English words."""

import re

_UNITS = "one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SMALL = dict(zip(f"{_UNITS} {_TEENS} {_TENS}".split(), [*range(1, 20), *range(20, 100, 10)], strict=True))
_SCALES = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_UNDER_100 = re.compile(f"({_TENS.replace(' ', '|')})( ({_UNITS.replace(' ', '|')}))?|{'|'.join(_SMALL)}")


def number_words(text: str) -> str:
    """The digits of "Twenty-one" or "none". Raises ValueError for what is no number."""
    words = re.findall(r"\w+", text.lower())
    if (phrase := " ".join(words)) in ("no", "none", "nil", "zero"):
        return "0"
    return phrase if phrase.isdecimal() else str(_value([word for word in words if word != "and"]))


def _value(words: list[str]) -> int:
    for name, scale in _SCALES.items():
        if name in words:
            at = words.index(name)
            rest = _value(words[at + 1 :]) if words[at + 1 :] else 0
            if rest < scale:
                return (1 if words[:at] in ([], ["a"]) else _value(words[:at])) * scale + rest
    if not _UNDER_100.fullmatch(" ".join(words)):
        raise ValueError(f"{' '.join(words)!r} is not a number")
    return sum(_SMALL[word] for word in words)
