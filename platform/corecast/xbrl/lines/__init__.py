"""The standard statement lines, and the US GAAP concepts that filers use for each.

A line with no formula is only ever implied by an identity.
"""

from corecast.xbrl.lines import balance_sheet, cash_flow, income, industries

INCOME = income.LINES | industries.FLOWS
BALANCE_SHEET = balance_sheet.LINES | industries.BALANCES
CASH_FLOW = cash_flow.LINES
LINES = INCOME | BALANCE_SHEET | CASH_FLOW
