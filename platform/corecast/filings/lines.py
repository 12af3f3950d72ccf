"""What a line of a report looks like: prose, a title, or a row of amounts."""

import re

PAGE_NUMBER = r"(?:(?:FS{0,2}|S|[IV]{1,3}) ?[-–] ?)?\d{1,3}"

_PROSE = 140  # characters
_AMOUNT = re.compile(r"[| ] (?:\$|[$(]{0,2}\d{1,3}(?:[,.]\d|\)| +[|$(\d]))")


def is_row(line: str) -> bool:
    return " | " in line or "   " in line or "...." in line or line.startswith("| ")


def has_amount(line: str) -> bool:
    return _AMOUNT.search(line) is not None


def is_prose(line: str) -> bool:
    return len(line) > _PROSE and not is_row(line)


def prose_length(lines: list[str]) -> int:
    return sum(len(line) for line in lines if is_prose(line))


def prose_follows(lines: list[str], index: int, within: int = 5) -> bool:
    return any(map(is_prose, lines[index + 1 : index + 1 + within]))


def is_title(line: str) -> bool:
    return 2 < len(line) <= _PROSE and line[0].isupper() and line[-1] not in ".,;:" and not is_row(line)
