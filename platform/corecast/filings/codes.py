"""The codes that the SEC's transforms give to names on a cover page."""

_STATES = """
AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut, DE Delaware,
DC District of Columbia, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan, MN Minnesota,
MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire, NJ New Jersey,
NM New Mexico, NY New York, NC North Carolina, ND North Dakota, OH Ohio, OK Oklahoma, OR Oregon,
PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota, TN Tennessee, TX Texas, UT Utah,
VT Vermont, VA Virginia, WA Washington, WV West Virginia, WI Wisconsin, WY Wyoming, GU Guam,
PR Puerto Rico, VI Virgin Islands, AB Alberta, BC British Columbia, MB Manitoba, NB New Brunswick,
NL Newfoundland and Labrador, NS Nova Scotia, ON Ontario, PE Prince Edward Island, QC Quebec,
SK Saskatchewan, YT Yukon
"""
STATES = {entry.strip()[3:].lower(): entry.strip()[:2] for entry in _STATES.split(",")}

EXCHANGES = {
    "nasdaq": "NASDAQ",
    "nyse american": "NYSEAMER",
    "nyse arca": "NYSEArca",
    "chicago stock exchange": "CHX",
    "nyse chicago": "CHX",
    "new york stock exchange": "NYSE",
    "cboe bzx": "CboeBZX",
}
