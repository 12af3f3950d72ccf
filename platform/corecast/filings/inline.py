"""The facts of inline XBRL documents."""

from collections.abc import Callable, Iterator
from functools import cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from corecast.filings.facts import FactTable, Key, Part, Reading
from corecast.filings.transforms import Transform, find_transform

_WITH_TEXT = frozenset(["startdate", "enddate", "instant", "measure", "explicitmember", "typedmember"])


def read_inline(trees: list[LexborHTMLParser], table: FactTable) -> None:
    """The documents of one filing are read together: one may hold the contexts for the others' facts."""
    ix = next(
        (prefix.lower() for prefix, uri in table.namespaces.items() if uri.endswith("/inlineXBRL")), "ix"
    )

    nil = [f"{p.lower()}:nil" for p, uri in table.namespaces.items() if uri.endswith("-instance")] or [
        "xsi:nil"
    ]

    def is_nil(attribute: Callable[[str], str | None]) -> bool:
        return not {"true", "1"}.isdisjoint(map(attribute, nil))

    def elements(name: str) -> list[LexborNode]:
        return [node for tree in trees for node in tree.css(rf"{ix}\:{name}")]

    @cache
    def transform(name: str) -> Transform | None:
        prefix, _, local = name.rpartition(":")
        return find_transform(table.namespaces.get(prefix), local)

    def transformed(key: Key, text: str, name: str | None) -> str | None:
        text = " ".join(text.split())
        if not name:
            return text
        if not (run := transform(name)):
            table.add_unreadable(key, f"unknown format {name}")
            return None
        try:
            return run(text)
        except Exception:  # Arelle's transforms raise classes of their own, with no common base
            table.add_unreadable(key, f"{text[:40]!r} does not fit its format {name}")
            return None

    for resources in elements("resources"):
        for node in resources.iter():
            if (tag := _local_name(node.tag)) in ("context", "unit"):
                (table.add_context if tag == "context" else table.add_unit)(node.id, _parts(node))

    for node in elements("nonfraction"):
        get = node.attributes.get
        if key := table.key(get("name") or "", get("contextref"), get("unitref") or ""):
            if is_nil(get):
                table.add(key, Reading())
            elif (digits := transformed(key, node.text(), get("format"))) is not None:
                table.add_number(key, f"{get('sign') or ''}{digits}e{get('scale') or 0}", get("decimals"))

    continuations = {node.id: node for node in elements("continuation")}
    excluded = rf"{ix}\:exclude" if elements("exclude") else None
    for node in elements("nonnumeric"):
        get = node.attributes.get
        if key := table.key(get("name") or "", get("contextref"), None):
            if is_nil(get):
                table.add(key, Reading())
            elif (text := transformed(key, _text(node, continuations, excluded), get("format"))) is not None:
                table.add(key, Reading(text=text))


@cache
def _local_name(tag: str | None) -> str:
    return (tag or "").rpartition(":")[2]


def _parts(resource: LexborNode) -> Iterator[Part]:
    for node in resource.traverse():
        if (tag := _local_name(node.tag)) in _WITH_TEXT:
            yield tag, node.attrs.get("dimension"), node.text()
        elif tag == "unitdenominator":
            yield tag, None, ""


def _text(fact: LexborNode, continuations: dict[str | None, LexborNode], excluded: str | None) -> str:
    """A fact's text through its chain of continuations. Each is used once, so a loop ends."""
    separator = (
        " " if fact.attrs.get("escape") in ("true", "1") else ""
    )  # a text block, of cells and paragraphs
    pieces = []
    node: LexborNode | None = fact
    while node is not None:
        following = node.attrs.get("continuedat")
        if excluded and node.css_first(excluded):
            node = node.clone()
            for part in node.css(excluded)[::-1]:
                part.decompose()
        pieces.append(node.text(separator=separator))
        node = continuations.pop(following, None) if following else None
    return separator.join(pieces)
