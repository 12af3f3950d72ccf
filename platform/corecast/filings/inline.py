"""The facts of inline XBRL documents."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

from selectolax.lexbor import LexborNode

from corecast.filings.facts import UNKNOWN, FactTable, Key, Part
from corecast.filings.html_tree import parse_html
from corecast.filings.transforms import find_transform

_PARTS = ("startdate", "enddate", "instant", "measure", "explicitmember", "typedmember", "unitdenominator")
_TRUE = ("true", "1")


def read_inline(sources: list[str], table: FactTable) -> None:
    """Add the facts of one filing's inline documents to the table.

    They are read together: one may hold the contexts for the others' facts.
    """
    ix = [*table.prefixes("/inlineXBRL"), "ix"][0].lower()
    elements: dict[str, list[LexborNode]] = defaultdict(list)
    wanted = rf"[contextref],{ix}\:resources,{ix}\:continuation,{ix}\:exclude"
    for source in sources:
        for node in parse_html(source, "ix").css(wanted):
            elements[_local_name(node.tag)].append(node)
    for resources in elements["resources"]:
        _read_resources(resources, table)
    facts = _Facts(table)
    facts.read_numbers(elements["nonfraction"])
    continuations = {node.id: node for node in elements["continuation"]}
    facts.read_texts(
        elements["nonnumeric"], continuations, rf"{ix}\:exclude" if elements["exclude"] else None
    )


@cache
def _local_name(tag: str | None) -> str:
    return (tag or "").rpartition(":")[2]


def _read_resources(resources: LexborNode, table: FactTable) -> None:
    for node in resources.iter():
        if (tag := _local_name(node.tag)) in ("context", "unit"):
            (table.add_context if tag == "context" else table.add_unit)(node.id, _parts(node))


def _parts(resource: LexborNode) -> Iterator[Part]:
    for node in resource.traverse():
        if (tag := _local_name(node.tag)) in _PARTS:
            yield tag, node.attrs.get("dimension") if "member" in tag else None, node.text()


class _Facts:
    def __init__(self, table: FactTable) -> None:
        self._table = table
        self._nil = {f"{prefix.lower()}:nil" for prefix in [*table.prefixes("/XMLSchema-instance"), "xsi"]}
        self._transform = cache(lambda name: find_transform(name, table.namespaces))

    def read_numbers(self, nodes: list[LexborNode]) -> None:
        """Add the numeric facts.

        Only `sign` negates and only `scale` scales, whatever the page shows around the digits.
        """
        table = self._table
        for node in nodes:
            get = (attributes := node.attributes).get
            if not (key := table.key(get("name") or "", get("contextref"), get("unitref") or "")):
                continue
            if self._is_nil(attributes):
                table.add(key, UNKNOWN)
            elif (digits := self._transformed(key, node.text().strip(), get("format"))) is not None:
                table.add_number(key, f"{get('sign') or ''}{digits}e{get('scale') or 0}", get("decimals"))

    def read_texts(
        self, nodes: list[LexborNode], continuations: dict[str | None, LexborNode], excluded: str | None
    ) -> None:
        table = self._table
        for node in nodes:
            get = (attributes := node.attributes).get
            if not (key := table.key(get("name") or "", get("contextref"), None)):
                continue
            pieces = _pieces(node, continuations, excluded)
            if self._is_nil(attributes):
                table.add(key, UNKNOWN)
            elif get("escape") in _TRUE and not get("format"):  # a text block, of paragraphs and cells
                table.add_text(
                    key, " ".join(p.text(separator=" ", strip=True, skip_empty=True) for p in pieces)
                )
            else:
                text = " ".join("".join(piece.text() for piece in pieces).split())
                if (value := self._transformed(key, text, get("format"))) is not None:
                    table.add_text(key, value)

    def _is_nil(self, attributes: dict[str, str | None]) -> bool:
        for name in self._nil:
            if name in attributes:
                return attributes[name] in _TRUE
        return False

    def _transformed(self, key: Key, text: str, name: str | None) -> str | None:
        if not name:
            return text
        if not (transform := self._transform(name)):
            self._table.add_unreadable(key, f"unknown format {name}")
            return None
        try:
            return transform(text)
        except Exception:  # Arelle's transforms raise classes of their own, with no common base
            self._table.add_unreadable(key, f"{text[:40]!r} does not fit its format {name}")
            return None


def _pieces(
    fact: LexborNode, continuations: dict[str | None, LexborNode], excluded: str | None
) -> Iterator[LexborNode]:
    """A fact and its chain of continuations, less what they exclude. Each is used once, so a loop ends."""
    node: LexborNode | None = fact
    while node is not None:
        following = node.attrs.get("continuedat")
        if excluded and node.css_first(excluded):
            node = node.clone()
            for part in node.css(excluded)[::-1]:
                part.decompose()
        yield node
        node = continuations.pop(following, None) if following else None
