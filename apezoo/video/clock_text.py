"""Dates and times as cameras print them, and as people type them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from typing import NamedTuple

FIRST_YEAR = 1990
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_MONTH = rf"(?:{'|'.join(MONTHS)})"
_DATE = (
    rf"(?P<date>\d{{4}}[-/. ]\d\d[-/. ]\d\d|\d\d[-/.]\d\d[-/.](?:20\d\d|19\d\d|\d\d(?=\s))"
    rf"|\d\d[-/ ]?{_MONTH}[-/ ]?\d{{4}}|{_MONTH}[-/. ]?\d\d[-/., ]*\d{{4}})"
)
# A colon is faint, and is often missed; but one at least must be seen.
_TIME = r"(?=\d{1,4}:)(?P<time>\d\d[:. ]?\d\d[:. ]?\d\d|\d:\d\d:\d\d|\d?\d:\d\d(?![:.]))"
_HALF = r"(?!\d)\s*(?P<half>[ap])?"
_CLOCKS = [
    re.compile(rf"{_DATE}[-\s|,t]*(?:[a-z]{{3}}\s*)?{_TIME}{_HALF}"),
    re.compile(rf"(?<![\d:]){_TIME}{_HALF}m?[\s|,]*{_DATE}"),
]

Dates = dict[str, date]
"""By the order of year, month and day, such as `dmy`, under which the text means that date."""


class Shown(NamedTuple):
    dates: Dates
    time: time
    has_seconds: bool


def dates_meant(text: str) -> Dates:
    """Every date that this could be. A month's name, or a year that comes first, leaves one."""
    parts = re.findall(rf"\d+|{_MONTH}", text.lower())
    found = {}
    for order in ("ymd", "dmy", "mdy") if len(parts) == 3 else ():
        year, month, day = (parts[order.index(letter)] for letter in "ymd")
        if len(year) in (2, 4) and len(day) <= 2:
            with suppress(ValueError):
                number = MONTHS.index(month) + 1 if month in MONTHS else int(month)
                meant = date(int(year if len(year) == 4 else f"20{year}"), number, int(day))
                if FIRST_YEAR <= meant.year <= datetime.now().year + 1:
                    found[order] = meant
    return found


def common_orders(readings: Iterable[Iterable[str]]) -> set[str]:
    """The orders that suit all of one camera's dates, or one column's."""
    return {"ymd", "dmy", "mdy"}.intersection(*readings)


def clock_in(text: str) -> Shown | None:
    """The date and time in a line that may also hold a temperature, a name or a counter."""
    found = next(filter(None, (clock.search(text.lower()) for clock in _CLOCKS)), None)
    if found is None or not (dates := dates_meant(found["date"])):
        return None
    digits = re.sub(r"\D", "", found["time"])
    digits = digits.zfill(len(digits) + len(digits) % 2)
    hour, minute, second = (int(digits[at : at + 2] or 0) for at in (0, 2, 4))
    if found["half"] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (found["half"] == "p")
    if hour > 23 or minute > 59 or second > 59:
        return None
    return Shown(dates, time(hour, minute, second), len(digits) == 6)
