import pytest

from corecast.filings import read_filing

NAMESPACES = {
    "ix": "http://www.xbrl.org/2013/inlineXBRL",
    "ixt": "http://www.xbrl.org/inlineXBRL/transformation/2020-02-12",
    "ixt3": "http://www.xbrl.org/inlineXBRL/transformation/2015-02-26",
    "ixt-sec": "http://www.sec.gov/inlineXBRL/transformation/2015-08-31",
    "xbrli": "http://www.xbrl.org/2003/instance",
    "xbrldi": "http://xbrl.org/2006/xbrldi",
    "iso4217": "http://www.xbrl.org/2003/iso4217",
    "xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "link": "http://www.xbrl.org/2003/linkbase",
    "xlink": "http://www.w3.org/1999/xlink",
    "us-gaap": "http://fasb.org/us-gaap/2023",
    "gaap": "http://fasb.org/us-gaap/2023",
    "dei": "http://xbrl.sec.gov/dei/2023",
    "kiln": "http://kiln.example/2023",
}
XMLNS = " ".join(f'xmlns:{prefix}="{uri}"' for prefix, uri in NAMESPACES.items())
YEAR = "<xbrli:startDate>2023-01-01</xbrli:startDate><xbrli:endDate>2023-12-31</xbrli:endDate>"


def context(name, period, segment=""):
    entity = '<xbrli:identifier scheme="http://www.sec.gov/CIK">0000000042</xbrli:identifier>'
    segment = segment and f"<xbrli:segment>{segment}</xbrli:segment>"
    return (
        f'<xbrli:context id="{name}"><xbrli:entity>{entity}{segment}</xbrli:entity>'
        f"<xbrli:period>{period}</xbrli:period></xbrli:context>"
    )


RESOURCES = (
    context("year", YEAR)
    + context("end", "<xbrli:instant>2023-12-31</xbrli:instant>")
    + context(
        "bricks",
        YEAR,
        '<xbrldi:explicitMember dimension="us-gaap:SegmentAxis">kiln:BricksMember</xbrldi:explicitMember>'
        '<xbrldi:typedMember dimension="kiln:OvenAxis"><kiln:oven>7</kiln:oven></xbrldi:typedMember>',
    )
    + '<xbrli:unit id="usd"><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unit>'
    '<xbrli:unit id="eps"><xbrli:divide>'
    "<xbrli:unitNumerator><xbrli:measure>iso4217:USD</xbrli:measure></xbrli:unitNumerator>"
    "<xbrli:unitDenominator><xbrli:measure>xbrli:shares</xbrli:measure></xbrli:unitDenominator>"
    "</xbrli:divide></xbrli:unit>"
)


class Invented:
    """Writes invented filings to one file, and reads them."""

    def __init__(self, folder):
        self.path = folder / "filing.htm"

    def write(self, content):
        self.path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.path

    def read(self, content):
        return read_filing(self.write(content))

    def html(self, *blocks):
        """A block that is not markup becomes a paragraph."""
        body = "".join(block if block.startswith("<") else f"<p>{block}</p>" for block in blocks)
        return f"<html><body>{body}</body></html>"

    def inline(self, body, hidden=""):
        return (
            f'<html xmlns="http://www.w3.org/1999/xhtml" {XMLNS}><head><title/></head><body><div>'
            f'<div style="display:none"><ix:header><ix:hidden>{hidden}</ix:hidden><ix:references>'
            '<link:schemaRef xlink:type="simple" xlink:href="kiln.xsd"/></ix:references>'
            f"<ix:resources>{RESOURCES}</ix:resources></ix:header></div>{body}</div></body></html>"
        )

    def instance(self, facts, prolog=""):
        return f'<?xml version="1.0"?>{prolog}<xbrli:xbrl {XMLNS}>{RESOURCES}{facts}</xbrli:xbrl>'

    def submission(self, *documents, form="10-K"):
        header = (
            f"<SEC-DOCUMENT>\n<SEC-HEADER>\nACCESSION NUMBER:\t0000000042-24-000007\n"
            f"CONFORMED SUBMISSION TYPE:\t{form}\nCONFORMED PERIOD OF REPORT:\t20231231\n"
            "FILED AS OF DATE:\t20240220\n\tCOMPANY CONFORMED NAME:\tKILN CO\n"
            "\tCENTRAL INDEX KEY:\t0000000042\n</SEC-HEADER>\n"
        )
        blocks = (
            f"<DOCUMENT>\n<TYPE>{kind}\n<TEXT>\n{text}\n</TEXT>\n</DOCUMENT>\n" for kind, text in documents
        )
        return header + "".join(blocks) + "</SEC-DOCUMENT>\n"

    def table(self, *rows):
        cells = ("".join(f"<td>{cell}</td>" for cell in row) for row in rows)
        return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"

    def number(self, shown, name="us-gaap:Revenues", context="year", unit="usd", **attributes):
        rest = " ".join(f'{key}="{value}"' for key, value in ({"decimals": "0"} | attributes).items())
        key = f'name="{name}" contextRef="{context}" unitRef="{unit}"'
        return f"<ix:nonFraction {key} {rest}>{shown}</ix:nonFraction>"

    def words(self, shown, name, attributes=""):
        return f'<ix:nonNumeric name="{name}" contextRef="year" {attributes}>{shown}</ix:nonNumeric>'


@pytest.fixture(scope="module")
def make(tmp_path_factory):
    return Invented(tmp_path_factory.mktemp("filings"))
