"""The registrants of a combined filing, and which of its facts are whose.

Facts without dimensions are those of the main registrant, which `dei:EntityCentralIndexKey` names. Each
other one's are under a member of an entity axis. Some filers put the main one's statements under one too.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from corecast.filings.facts import KEY

_FILER = re.compile(r"COMPANY CONFORMED NAME:[ \t]*(\S.*)\s+CENTRAL INDEX KEY:[ \t]*(\d{1,10})\b")
_ENTITY = r"[\w-]+:(?:LegalEntity|ConsolidatedEntities)Axis=[^;]+"
_PARENT = ":ParentCompanyMember"
_ABBREVIATIONS = {"incorporated": "inc", "corporation": "corp", "company": "co", "limitedpartnership": "lp"}
_STATEMENTS = ("^us-gaap:Assets$", "^us-gaap:(NetIncomeLoss|ProfitLoss)")  # a total of each main one


class Registrant(NamedTuple):
    cik: int
    name: str | None = None
    member: str | None = None  # the `axis=member` under which the cover page tags it


def registrants(header: str, facts: pl.DataFrame) -> list[Registrant]:
    """Those that the cover page tags, the main one first, and then the SGML header's other filers."""
    filers = {int(cik): name.strip() for name, cik in _FILER.findall(header)}
    names = dict(facts.filter(concept="dei:EntityRegistrantName").select("dimensions", "text").rows())
    found: dict[int, Registrant] = {}
    for member, cik in _tagged_ciks(facts):
        name = filers.get(cik) or names.get(member) or (found[cik].name if cik in found else None)
        found[cik] = Registrant(cik, name, member)
    return [*found.values(), *(Registrant(*filer) for filer in filers.items() if filer[0] not in found)]


def main_cik(facts: pl.DataFrame) -> int | None:
    """The CIK that the facts without dimensions belong to, if the document tags it."""
    return next((cik for member, cik in _tagged_ciks(facts) if member is None), None)


def own_facts(
    facts: pl.DataFrame, everyone: Sequence[Registrant], ciks: Sequence[int]
) -> pl.DataFrame | None:
    """A company's facts, without the dimension that names it. None if the document tags only others'.

    `ciks` are the company's own and then its predecessor's. The first to have statements here counts.
    """
    if (main := main_cik(facts)) is None:
        return facts
    listed = {each.cik: each for each in everyone}
    members = facts["dimensions"].str.extract_all(_ENTITY).explode().drop_nulls().unique().sort().to_list()
    for cik in ciks:
        candidates = _members_of(listed.get(cik, Registrant(cik)), members)
        if cik == main:
            others = [each.member for each in everyone if each.cik != main and each.member]
            # In a lone registrant's filing, the parent is the holding company without its subsidiaries.
            candidates += [member for member in members if member.endswith(_PARENT) and len(everyone) > 1]
            rest = facts.filter(~pl.any_horizontal(False, *map(_has, others)))
            return max([rest, *(_merged(rest, member) for member in candidates)], key=_statements)
        found = max((_under(facts, member) for member in candidates), key=_statements, default=None)
        if found is not None and _statements(found):
            return found
    return None


def _tagged_ciks(facts: pl.DataFrame) -> list[tuple[str | None, int]]:
    tagged = facts.filter(pl.col("text").str.contains("^[0-9]{1,10}$"), concept="dei:EntityCentralIndexKey")
    rows = tagged.sort("dimensions", maintain_order=True).select("dimensions", "text").rows()
    return [(member, int(cik)) for member, cik in rows]


def _members_of(registrant: Registrant, members: list[str]) -> list[str]:
    """The member that its CIK is tagged under, and those that spell its name."""
    name = _spelling(registrant.name or "")
    named = [each for each in members if _spelling(each.rpartition(":")[2].removesuffix("Member")) == name]
    return list(dict.fromkeys(filter(None, [registrant.member, *named])))


def _spelling(name: str) -> str:
    letters = re.sub(r"[^a-z0-9]", "", re.sub(r"[/\\]\w{2,3}[/\\]?$", "", name).lower().replace("&", "and"))
    return re.sub("|".join(_ABBREVIATIONS), lambda word: _ABBREVIATIONS[word[0]], letters)


def _has(member: str) -> pl.Expr:
    return pl.col("dimensions").str.split(";").list.contains(member).fill_null(False)


def _under(facts: pl.DataFrame, member: str) -> pl.DataFrame:
    """The facts under a member, without it."""
    others = pl.col("dimensions").str.split(";").list.filter(pl.element() != member).list.join(";")
    return facts.filter(_has(member)).with_columns(others.replace("", None))


def _merged(facts: pl.DataFrame, member: str) -> pl.DataFrame:
    """All the facts, with those under a member in the place of any that lack it."""
    both = pl.concat([_under(facts, member), facts.filter(~_has(member))])
    return both.unique(KEY, keep="first", maintain_order=True)


def _statements(facts: pl.DataFrame) -> int:
    """How many of the balance sheet and the income statement these facts have, without dimensions."""
    concepts = facts.filter(pl.col("dimensions").is_null())["concept"]
    return sum(concepts.str.contains(total).any() for total in _STATEMENTS)
