"""What is refused, whose filing a file is, and which files of a folder are filings."""

import gzip
import pickle
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corecast.base.errors import CorecastError
from corecast.filings import Identity, audit, find_documents, identify, read_filing

REFUSED = {
    "PDF": lambda make: b"%PDF-1.4\n...",
    "empty": lambda make: b" \n",
    "binary": lambda make: b"PK\x03\x04\0\0",
    "error or index page": lambda make: "<html><head><title>SEC.gov | Slow down</title></head></html>",
    "of type 8-K": lambda make: make.html("FORM 8-K", "CURRENT REPORT"),
    "of type 20-F": lambda make: make.inline(make.words("20-F", "dei:DocumentType")),
    "of type S-1": lambda make: make.submission(("S-1", "Words."), form="S-1"),
    "of type EX-21": lambda make: "<DOCUMENT>\n<TYPE>EX-21\n<TEXT>\nKiln Ltd\n</TEXT>\n</DOCUMENT>",
    "cut short": lambda make: make.html("FORM 10-K", "Words.")[:-20],
    "cut short.": lambda make: make.submission(("10-K", "Words."))[:-20],
    "is cut short": lambda make: gzip.compress(make.html("FORM 10-K").encode())[:-9],
    "XML is cut short": lambda make: make.instance("")[:-9],
    "nest more than": lambda make: make.html("<div>" * 3_000 + "</div>" * 3_000),
    "too deep": lambda make: make.instance("<a>" * 3_000 + "</a>" * 3_000),
}


@pytest.mark.parametrize("read", [read_filing, identify])
@pytest.mark.parametrize("reason", REFUSED)
def test_what_is_no_report_is_refused_with_its_cause(make, read, reason):
    with pytest.raises(CorecastError, match=f"Cannot read .*filing.htm: .*{reason}"):
        read(make.write(REFUSED[reason](make)))


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(CorecastError, match="no such file"):
        read_filing(tmp_path / "absent.htm")


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_the_size_limit_counts_unpacked_bytes(make, monkeypatch, pack):
    monkeypatch.setattr("corecast.filings.submission.MAX_BYTES", 1_000)
    with pytest.raises(CorecastError, match="over the limit"):
        make.read(pack(b"a" * 1_001))


def test_tags_that_old_filings_leave_open_are_no_nesting(make):
    assert (
        make.read(make.html("<table>" + "<tr><td><font size=2><b>Clay" * 3_000 + "</table>")).text.count(
            "Clay"
        )
        == 3_000
    )


def test_entities_reach_no_file(make, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("hush")
    doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
    with pytest.raises(CorecastError, match="document type"):
        make.read(make.instance('<kiln:Name contextRef="year">&e;</kiln:Name>', doctype))
    filing = make.read(doctype + make.inline(make.words("&e;", "kiln:Name")))
    assert "hush" not in filing.text + filing.facts["text"][0]
    with pytest.raises(CorecastError, match="declares entities"):
        audit(make.path, None)


PIECES = [
    *("<table>", "</table>", "<tr>", "<td>", "</td>", "<p>", "<hr>", "<pre>", "<PAGE>", "<b/>"),
    *("<ix:nonFraction>", "</ix:nonFraction>", "<", ">", "|", "$", "(", "12"),
    *("Item 1. Business", "Item 7.", "Item 8. Financial Statements", "See page 3", "PART II", "SIGNATURES"),
    *(
        "Notes to Financial Statements",
        "Note 1",
        "Balance Sheets",
        "Sales   1,200",
        "word " * 40,
        "\n",
        "\n\n",
        "\x01",
    ),
]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=30), st.sampled_from(["", "\n", "<br>"]))
def test_any_jumble_is_read_or_refused(make, pieces, between):
    with suppress(CorecastError):
        filing = make.read(
            make.submission(("10-K", between.join(pieces)), ("EX-13", between.join(pieces[::-2])))
        )
        assert all((item in filing.sections) != (item in filing.missing) for item in ("1", "1A", "7", "8"))


def test_identity_from_the_header(make):
    expected = Identity(
        42, "KILN CO", None, "0000000042-24-000007", "10-K", date(2023, 12, 31), date(2024, 2, 20)
    )
    assert identify(make.write(make.submission(("10-K", "Words.")))) == expected


def test_identity_from_tagged_facts(make):
    tagged = {"DocumentType": "10-K/A", "EntityCentralIndexKey": "0000000042", "TradingSymbol": "kiln"}
    path = make.write(make.inline("".join(make.words(text, f"dei:{name}") for name, text in tagged.items())))
    assert identify(path) == read_filing(path).identity == Identity(cik=42, ticker="KILN", form="10-K/A")


def test_identity_from_the_cover_and_the_folder(make, tmp_path):
    path = tmp_path / "0000000099-24-000007" / "primary-document.html"
    path.parent.mkdir()
    cover = ["FORM 10-K", "For the fiscal year ended June 30, 2008", "Kiln Co.", "(Exact name of registrant)"]
    path.write_text(make.html(*cover))
    # An accession may start with a filing agent's number, so it gives no CIK.
    assert identify(path) == Identity(None, "Kiln Co.", None, path.parent.name, "10-K", date(2008, 6, 30))


def test_a_document_that_names_no_form_is_flagged(make):
    filing = make.read(make.html("Hello."))
    assert filing.identity == Identity()
    assert "does not say" in filing.problems[0]


WHOLE = """FORM 10-K

Item 1. Business

{0}
SIGNATURES

The registrant has duly caused this report to be signed
on its behalf by the undersigned.

Notes to Financial Statements

{0}""".format("The company fires bricks in three ovens and sells them to builders.\n" * 4)


@pytest.mark.parametrize("length", [WHOLE.index("SIGNATURES"), 200, -15, None])
def test_plain_text_that_is_cut_short_is_flagged(make, length):
    problems = make.read(WHOLE[:length]).problems
    assert ["cut short" in problem for problem in problems] == [True] * bool(length)


def test_the_text_of_an_inline_filing_is_read_once_and_only_if_asked_for(make, monkeypatch):
    cover = {"DocumentType": "10-K", "EntityRegistrantName": "Kiln", "DocumentPeriodEndDate": "2023-12-31"}
    path = make.write(make.inline("".join(make.words(text, f"dei:{name}") for name, text in cover.items())))
    reads = []
    monkeypatch.setattr("corecast.filings.reader.html_pages", lambda source: reads.append(1) or [["Clay"]])
    filing = pickle.loads(pickle.dumps(read_filing(path)))
    assert filing.facts.height == 3 and not reads
    assert (filing.text, filing.sections, filing.problems, reads) == ("Clay", {}, [], [1])


def test_a_folder_gives_one_document_for_each_filing(tmp_path):
    filings = ["42-2023-12-31.htm.gz", "KILN/10-K/0000000042-24-000007/full-submission.txt", "kiln.xml"]
    others = ["README.txt", "manifest.csv", "kiln.xsd", "kiln_lab.xml", "logo.jpg", "R2.htm"]
    for name in [*filings, *others, "KILN/10-K/0000000042-24-000007/primary-document.html"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_documents(str(tmp_path)) == [tmp_path / name for name in filings]
