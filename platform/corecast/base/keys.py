"""The columns that name a row, for joins."""

FILING = ["cik", "accession"]
COMPANY_YEAR = ["cik", "fiscal_year"]
STOCK_MONTH = ["cik", "month"]
Filed = tuple[int, str]  # the values of `FILING`
