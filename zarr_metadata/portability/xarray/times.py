"""The units and calendars of time that xarray decodes: with pandas, or failing that with cftime."""

import re
from calendar import isleap
from functools import lru_cache

from zarr_metadata.portability.rules import names
from zarr_metadata.portability.verdicts import Reason
from zarr_metadata.wording import show

PANDAS_UNITS = names("days hours minutes seconds milliseconds microseconds nanoseconds")
_CFTIME_UNITS = names(
    "days day d hours hour hrs hr h minutes minute mins min seconds second secs sec s "
    "milliseconds millisecond millisecs millisec msecs msec ms "
    "microseconds microsecond microsecs microsec"
)
_UNITS_OF_ONE_CALENDAR = {
    "360_day": names("months month"),
    "365_day": names("common_years common_year"),
}
_ALIASES = {"gregorian": "standard", "noleap": "365_day", "all_leap": "366_day"}
_PANDAS_CALENDARS = names("standard proleptic_gregorian")
_CALENDARS = _PANDAS_CALENDARS | names("julian 360_day 365_day 366_day")

# cftime reads this much of a date, and ignores what follows.
_DATE = re.compile(r"([+-]?\d{1,9})-(\d\d?)-(\d\d?)(?:.(\d\d?):(\d\d?)(?::(\d\d?))?)?", re.ASCII)
# The commonest of the other forms that pandas reads: 2000, 2000-01, 20000101 and 2000/01/01.
_SHORT_DATE = re.compile(
    r"(1[7-9]\d\d|2[01]\d\d)(?:-(\d\d?)|(\d\d)(\d\d)|/(\d\d?)/(\d\d?))?", re.ASCII
)

_UNITS, _CALENDAR = ("attributes", "units"), ("attributes", "calendar")
_AS_NUMBERS = "open it with decode_times=False"


@lru_cache(maxsize=256)
def time_reason(units: str, given_calendar: str, is_empty: bool) -> Reason | None:
    """Why times cannot be decoded, for units that have the word `since` in them."""
    calendar = _ALIASES.get(given_calendar.lower(), given_calendar.lower())
    if calendar not in _CALENDARS:
        return Reason("refuses", _CALENDAR, f"the calendar {show(given_calendar)}", _AS_NUMBERS)
    unit, _, date = (part.strip() for part in units.partition(" since "))
    unit = unit.lower()
    by_pandas = calendar in _PANDAS_CALENDARS and unit.removesuffix("s") + "s" in PANDAS_UNITS
    by_cftime = unit in _CFTIME_UNITS or unit in _UNITS_OF_ONE_CALENDAR.get(calendar, ())
    refusal = Reason("refuses", _UNITS, f"the time units {show(units)}", _AS_NUMBERS)
    if not (by_pandas or by_cftime):
        return refusal
    if full := _DATE.match(date):
        year, month, day, hour, minute, second = (int(part or 0) for part in full.groups())
        # pandas takes a date that does not begin with four digits in other orders too.
        if not _is_day(calendar, year, month, day) or hour > 23 or max(minute, second) > 59:
            if len(full[1]) >= 4 or not by_pandas:
                return refusal
        elif by_pandas and 1677 < year < 2262 and (full[4] or not date.endswith("UTC")):
            return None  # pandas takes a time zone only after a time of day
        elif by_cftime and is_empty:
            return Reason("refuses", _UNITS, "an empty array of cftime's dates", _AS_NUMBERS)
        else:
            return None if by_cftime else refusal
    elif not by_pandas or not re.search(r"^\d|\d{4}", date):
        return refusal
    elif short := _SHORT_DATE.fullmatch(date):
        year, month, day, *_ = *(int(part) for part in short.groups() if part), 1, 1
        if _is_day(calendar, year, month, day):
            return None
    return Reason("unknown", _UNITS, f"the date in {show(units)}", "write it as YYYY-MM-DD")


def _is_day(calendar: str, year: int, month: int, day: int) -> bool:
    """Whether the calendar has this day."""
    if calendar == "360_day":
        return 1 <= month <= 12 and 1 <= day <= 30
    if year == 0 and calendar in ("standard", "julian"):
        return False
    if calendar == "standard" and (1582, 10, 4) < (year, month, day) < (1582, 10, 15):
        return False
    if calendar in ("365_day", "366_day"):
        is_leap = calendar == "366_day"
    elif calendar == "julian" or (calendar == "standard" and year < 1582):
        is_leap = (year + (year < 0)) % 4 == 0  # the year before 1 is -1
    else:
        is_leap = isleap(year)
    lengths = 31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31
    return 1 <= month <= 12 and 1 <= day <= lengths[month - 1]
