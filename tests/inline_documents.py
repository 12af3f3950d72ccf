"""Small invented 10-Ks and 10-Qs, in inline XBRL."""

PROSE = (
    "<p>The company made kilns and sold them to potters, as it has done in each of the years before.</p>" * 4
)
ITEMS = {
    "10-K": ["Item 1. Business", "Item 1A. Risk Factors", "Item 7. Management's Discussion and Analysis"],
    "10-Q": ["Part I", "Item 1. Financial Statements", "Item 2. Management's Discussion and Analysis"],
}
MINUS = ' sign="-"'
NAMESPACES = (
    'xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" xmlns:xbrli="http://www.xbrl.org/2003/instance" '
    'xmlns:xbrldi="http://xbrl.org/2006/xbrldi"'
)


def statements(start, end, income, member=None):
    """A report's main totals, as `document` takes them."""
    return [
        ("Revenues", start, end, 10 * income, member),
        ("NetIncomeLoss", start, end, income, member),
        ("Assets", None, end, 20 * income, member),
    ]


def document(cik, form, end, facts, name="Kiln Works, Inc.", others=()):
    """`facts` are (tag, start, end, value, dimensions). Co-registrants are (CIK, name, dimensions)."""
    contexts = []

    def context(start, last, dimensions):
        members = "".join(
            '<xbrldi:explicitMember dimension="{}">{}</xbrldi:explicitMember>'.format(*pair.split("="))
            for pair in (dimensions.split(";") if dimensions else ())
        )
        period = f"<xbrli:instant>{last}</xbrli:instant>"
        if start:
            period = f"<xbrli:startDate>{start}</xbrli:startDate><xbrli:endDate>{last}</xbrli:endDate>"
        contexts.append(
            f'<xbrli:context id="c{len(contexts)}"><xbrli:entity><xbrli:segment>{members}</xbrli:segment>'
            f"</xbrli:entity><xbrli:period>{period}</xbrli:period></xbrli:context>"
        )
        return f"c{len(contexts) - 1}"

    cover = [("DocumentType", form, None), ("DocumentPeriodEndDate", end, None)]
    for number, title, member in ((cik, name, None), *others):
        cover += [("EntityCentralIndexKey", number, member), ("EntityRegistrantName", title, member)]
    hidden = "".join(
        f'<ix:nonNumeric name="dei:{tag}" contextRef="{context(None, end, member)}">{text}</ix:nonNumeric>'
        for tag, text, member in cover
    )
    table = "".join(
        f'<tr><td>{tag}</td><td><ix:nonFraction name="us-gaap:{tag}" '
        f'contextRef="{context(start, last, member)}" '
        f'unitRef="usd" decimals="0"{MINUS * (value < 0)}>{abs(value):f}</ix:nonFraction></td></tr>'
        for tag, start, last, value, member in facts
    )
    headings = ITEMS[form] + ["Item 8. Financial Statements"] * (form == "10-K")
    body = "".join(f"<p><b>{heading}</b></p>{PROSE * heading.startswith('Item')}" for heading in headings)
    return (
        f'<html {NAMESPACES}><body><div style="display:none"><ix:header><ix:hidden>{hidden}</ix:hidden>'
        f'<ix:resources>{"".join(contexts)}<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure>'
        f"</xbrli:unit></ix:resources></ix:header></div>{body}<table>{table}</table></body></html>"
    ).encode()


def submission(body, accession, filed, period, filers, form="10-K"):
    """A full submission around a document. `filers` are (CIK, name), in the header's order."""
    listed = "".join(
        f"FILER:\n COMPANY CONFORMED NAME: {name}\n CENTRAL INDEX KEY: {cik:010d}\n" for cik, name in filers
    )
    header = (
        f"<SEC-HEADER>\nACCESSION NUMBER: {accession}\nCONFORMED SUBMISSION TYPE: {form}\n"
        f"CONFORMED PERIOD OF REPORT: {period.replace('-', '')}\nFILED AS OF DATE: {filed.replace('-', '')}\n"
        f"{listed}</SEC-HEADER>\n<DOCUMENT>\n<TYPE>{form}\n<TEXT>\n"
    )
    return header.encode() + body + b"\n</TEXT>\n</DOCUMENT>\n"
