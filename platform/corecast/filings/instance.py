"""The facts of an XBRL instance file, which needs no taxonomy to be read."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from corecast.base.errors import CorecastError
from corecast.filings.facts import UNKNOWN, FactTable, Part, standard_prefix

_XBRLI = "{http://www.xbrl.org/2003/instance}"
_NIL = "{http://www.w3.org/2001/XMLSchema-instance}nil"


def read_instance(source: str, table: FactTable) -> None:
    """Add the instance's contexts, units and facts to the table."""
    root = _parse(source)
    for context in root.iterchildren(f"{_XBRLI}context"):
        table.add_context(context.get("id"), _parts(context))
    for unit in root.iterchildren(f"{_XBRLI}unit"):
        table.add_unit(unit.get("id"), _parts(unit))
    for fact in root.iterfind(".//*[@contextRef]"):
        name = etree.QName(fact)
        concept = f"{standard_prefix(name.namespace, fact.prefix or '')}:{name.localname}"
        if not (key := table.key(concept, fact.get("contextRef"), fact.get("unitRef"))):
            continue
        text = fact.text or ""
        if fact.get(_NIL) in ("true", "1"):
            table.add(key, UNKNOWN)
        elif fact.get("unitRef"):
            table.add_number(key, text, fact.get("decimals"))
        else:
            table.add_markup(key, text)


def _parse(source: str) -> Any:
    parser = etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        load_dtd=False,
        huge_tree=True,
        remove_comments=True,
    )
    try:
        root = etree.fromstring(source.lstrip().encode(), parser)
    except etree.XMLSyntaxError as error:
        raise CorecastError(
            f"its XML is cut short, damaged or too deep ({error.msg}). Download it again."
        ) from None
    if root.getroottree().docinfo.doctype:
        raise CorecastError(
            "its XML declares a document type, which EDGAR forbids. Download it again from EDGAR."
        )
    return root


def _parts(resource: Any) -> Iterator[Part]:
    for node in resource.iter(etree.Element):
        axis = node.get("dimension")
        yield node.tag.rpartition("}")[2].lower(), axis, "".join(node.itertext()) if axis else node.text or ""
