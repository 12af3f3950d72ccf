"""From an Item's name, as a person types it, to its key."""

import re
from collections.abc import Collection

from corecast.base.errors import CorecastError
from corecast.filings.forms import Form, part_of
from corecast.filings.items import roman_part

_NAME = re.compile(
    r"(?:(?:PART)?\W*(?P<roman>IV|I{1,3})|PART\W*(?P<arabic>[1-4])|(?P<bare>[12])(?=\W+(?:ITEM\W*)?\d))?"
    r"\W*(?:ITEM)?\W*(?P<number>\d{1,2})\W*(?P<letter>[A-C]?)\W*"
)
_PART_LAST = re.compile(r"(.+?)\W*(?:OF|IN)?\W*(PART\W*\w{1,3})\W*")


def item_key(name: str, form: Form, known: Collection[str]) -> str:
    """The key for a name such as "7", "Part II, Item 1A" or "MD&A". One that is not understood is kept.

    A number that both Parts have is refused, unless only one of the two Items is `known` in the filing.
    """
    name = name.strip().upper().replace("_", "-")
    word = re.sub(r"\W", "", name)
    if word in ("MDA", "DISCUSSION"):
        return form.discussion
    if word in ("STATEMENTS", "FINANCIALSTATEMENTS"):
        return form.statements
    turned = _PART_LAST.fullmatch(name)
    found = _NAME.fullmatch(f"{turned[2]} {turned[1]}" if turned else name)
    if not found or (found["bare"] and not form.numbers_repeat):
        return name
    number = found["number"] + found["letter"]
    if not form.numbers_repeat:
        return number
    if part := roman_part(found["roman"] or found["arabic"] or found["bare"] or ""):
        return f"{part}-{number}"
    items = form.numbered(number)
    items = [item for item in items if item in known] or items
    if len(items) > 1:
        raise CorecastError(
            f"A {form.name} has an Item {number} in Part {' and in Part '.join(map(part_of, items))}. "
            f"Give {' or '.join(items)}. {main_keys(form)}"
        )
    return items[0] if items else number


def main_keys(form: Form) -> str:
    """A sentence that gives the keys of the two Items most asked for."""
    return f"The statements are {form.statements}, and MD&A is {form.discussion}."
