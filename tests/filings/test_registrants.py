"""Each registrant of a combined filing gets its own facts."""

from datetime import date

import polars as pl
import pytest

from corecast.filings import read_filing
from inline_documents import document, statements, submission
from shared_data import DATA, needs_real_data

YEAR = ("2022-01-01", "2022-12-31")
PARTNERSHIP = "dei:LegalEntityAxis=kiln:KilnPropertiesLimitedPartnershipMember"
FILERS = [(2, "KILN PROPERTIES LP /NC/"), (1, "KILN WORKS INC")]


@pytest.fixture
def filing(tmp_path):
    def read(facts, others=(), filers=FILERS):
        body = document(1, "10-K", YEAR[1], facts, others=others)
        (path := tmp_path / "k.txt").write_bytes(
            submission(body, "0000000001-23-000001", "2023-02-14", YEAR[1], filers)
        )
        return read_filing(path)

    return read


def income(facts):
    return facts.filter(pl.col("dimensions").is_null(), concept="us-gaap:NetIncomeLoss")["value"].to_list()


@pytest.mark.parametrize(
    "others", [[(2, "Another name", PARTNERSHIP)], []], ids=["by its CIK", "by its name"]
)
def test_a_co_registrant_s_facts_lose_the_dimension_that_names_it(filing, others):
    segment = "us-gaap:StatementBusinessSegmentsAxis=kiln:OutletsMember"
    part = ("Revenues", *YEAR, 3, f"{PARTNERSHIP};{segment}")
    read = filing([*statements(*YEAR, 400), *statements(*YEAR, 90, PARTNERSHIP), part], others)
    assert (read.identity.cik, [each.cik for each in read.identity.co_registrants]) == (1, [2])
    assert (income(read.facts_of(1)), income(read.facts_of(2))) == ([400], [90])
    assert read.facts_of(2).filter(dimensions=segment)["value"].item() == 3
    assert read.facts_of(3) is None


@pytest.mark.parametrize(
    "member",
    [
        "dei:LegalEntityAxis=kiln:KilnWorksIncorporatedMember",
        "dei:LegalEntityAxis=us-gaap:ParentCompanyMember",
        "srt:ConsolidatedEntitiesAxis=srt:ParentCompanyMember",
    ],
)
def test_the_main_registrant_s_statements_may_be_under_a_member_too(filing, member):
    shared = ("LeaseCost", *YEAR, 7, None)
    own = filing([*statements(*YEAR, 400, member), *statements(*YEAR, 90, PARTNERSHIP), shared]).facts_of(1)
    assert income(own) == [400] and own.filter(concept="us-gaap:LeaseCost")["value"].item() == 7


def test_the_parent_alone_never_stands_for_the_group(filing):
    alone = statements(*YEAR, 30, "srt:ConsolidatedEntitiesAxis=srt:ParentCompanyMember")
    assert income(filing([*statements(*YEAR, 400), *alone]).facts_of(1)) == [400]
    assert income(filing(alone, filers=FILERS[1:]).facts_of(1)) == []


def test_a_co_registrant_with_no_statements_has_none_unless_it_succeeded_the_main_one(filing):
    read = filing([*statements(*YEAR, 400), ("LeaseCost", *YEAR, 7, PARTNERSHIP)], [(2, "K", PARTNERSHIP)])
    assert read.facts_of(2) is None and income(read.facts_of(2, 1)) == [400]


@needs_real_data
def test_the_three_registrants_of_spire():
    read = read_filing(DATA / "recent_filings/1126956-2023-12-31.htm.gz")
    found = [
        income(read.facts_of(cik).filter(period_end=date(2023, 12, 31))) for cik in (1126956, 57183, 3146)
    ]
    assert found == [[85.1e6], [57e6], [11.1e6]]
