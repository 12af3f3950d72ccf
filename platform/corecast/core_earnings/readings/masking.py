"""Hide which company and year a filing is about, to probe whether a model remembers what came next."""

import re
from dataclasses import replace
from datetime import date

import polars as pl

from corecast.filings.reader import Filing

STAND_IN, MASKED_YEAR = "Registrant", 2104  # a leap year, so that any period end exists in it
_LEGAL_FORM = re.compile(
    r"(?:\W+(?:inc\w*|corp\w*|co|company|ltd|limited|plc|l\.?l?\.?[pc]|n\.?v)\b)+\W*$", re.I
)
_YEAR = re.compile(r"(?<![\d$.])(?<!\d,)(?:19|20)\d\d(?![.,]?\d)")


def mask(filing: Filing, name: str | None, ticker: str | None) -> Filing:
    """The filing without the company's name, ticker, CIK or true years.

    Every year moves by the same amount, so that columns and sentences keep their order.
    """
    identity, end = filing.identity, filing.identity.period_end or date.today()
    shift = MASKED_YEAR - end.year
    names = [pattern for each in (name, identity.name) if each for pattern in _spellings(each, filing.text)]
    names += [re.escape(each) for each in (ticker, identity.ticker) if each and len(each) > 1]
    names += [rf"0*{identity.cik}"] if identity.cik and identity.cik > 9999 else []
    named = re.compile(rf"(?<!\w)(?:{'|'.join(sorted(names, key=len, reverse=True)) or '(?!)'})(?!\w)")

    def hide(text: str) -> str:
        return _YEAR.sub(lambda year: str(int(year[0]) + shift), named.sub(STAND_IN, text))

    sections = {item: hide(text) for item, text in filing.sections.items()}
    contents = replace(filing.contents(), text=hide(filing.text), sections=sections)
    # A tag runs the words of a name together.
    spelt = [_words(each) for each in (name, identity.name, ticker, identity.ticker) if each]
    runs = ["".join(words) for words in spelt] + [
        w for words in spelt for w in words if _is_rare(w, filing.text)
    ]
    in_tags = "".join(f"|{run.upper()}|{run[0].upper()}(?i:{run[1:]})" for run in runs if len(run) > 2)
    facts = filing.facts.with_columns(
        pl.col("period_start", "period_end").dt.offset_by(f"{shift}y"),
        pl.col("concept", "dimensions").str.replace_all(rf"(?:19|20)\d\d{in_tags}", ""),
    )
    return Filing(replace(identity, period_end=end.replace(year=MASKED_YEAR)), facts, lambda: contents)


def _words(name: str) -> list[str]:
    """The words of a name, without its legal form."""
    core = _LEGAL_FORM.sub("", re.sub(r"(?i)^the |[/\\]\w{2,3}[/\\]?$", "", name.strip()))
    return re.findall(r"[^\W_]+", core)


def _is_rare(word: str, text: str) -> bool:
    return len(word) > 2 and not re.search(rf" {word.lower()}[ ,]", text)


def _spellings(name: str, text: str) -> list[str]:
    """The name without its legal form, and each word of it that the filing never uses as a common one."""
    words = _words(name)
    rare = [word for word in words if _is_rare(word, text)]
    whole = [r"[^\w\n|]{0,3}".join(words)] if words else []
    return [f"(?![a-z])(?i:{each})" for each in (*whole, *rare)] + [
        rf"{word.lower()}(?=\.com)" for word in rare
    ]
