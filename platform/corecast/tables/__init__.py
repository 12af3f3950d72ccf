"""Every table of the warehouse, declared once."""
# ruff: noqa: F403, I001

from corecast.schema import Table
from corecast.tables.sources import *
from corecast.tables.xbrl import *
from corecast.tables.core_earnings import *
from corecast.tables.forecasts import *
from corecast.tables.market import *
from corecast.tables.returns import *
from corecast.tables.pooling import *
from corecast.tables.attrition import *
from corecast.tables.bookkeeping import *

TABLES = {table.name: table for table in list(globals().values()) if isinstance(table, Table)}
