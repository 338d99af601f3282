"""Read dates as people and other programs write them. Every result has a time zone."""

import re
import warnings
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta, tzinfo

from dateutil import parser

from onward.base import dates
from onward.errors import UsageError

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:[, -]{1,2}(?:\d{4}|(?<=-)\d\d)(?![\d:]))?"
_TIME = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m\b)?(?: ?(?:z\b|utc\b|[+-]\d\d:?\d\d))?"
_NUMERIC = r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)"
_DATE = (
    rf"(?<![\w.])(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|20\d{{6}}(?:_\d{{6}})?|{_NUMERIC}"
    rf"|{_MONTH} {_DAY}{_YEAR}|{_DAY}[ -]{_MONTH}{_YEAR})(?!\d)(?:(?:t|,? |,? at ){_TIME})?"
)
_SHORT = rf"(?:\d\d?[-/]\d\d?(?: {_TIME})?$|{_TIME})"  # too easily something else, except alone
_CHINESE = r"(?:(\d{4})年)?(\d\d?)月(\d\d?)日"
YEAR_AHEAD = 303  # days; what is then at most a month after lies at most a month before today
DAY_END = {"hour": 23, "minute": 59, "second": 59}

NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_RELATIVE = (
    r"^(?:(?:\+|in )?(\d{1,5}) ?(d(?:ays?)?|w(?:eeks?|ks?)?)\b(?: ago)?|[a-z]{3,9}(?=$|,? \d+:))"
)


def typed(text: str, *, is_ahead: bool) -> str:
    """Read the value of any option that takes a date. A deadline without a year lies ahead."""
    plain = re.sub(_RELATIVE, lambda match: _absolute(match, is_ahead), text.strip().lower())
    has_day = ":" not in plain[:3]
    near = datetime.now()
    if is_ahead and has_day:
        near += timedelta(YEAR_AHEAD)
    if not (moment := past(plain, near)):
        raise UsageError(
            f"cannot read the date {text!r}, or it could be two days: write it like 2027-01-31, "
            "'2027-01-31 14:00', 'Jan 31', tomorrow, friday or +3d"
        )
    return moment.astimezone().strftime(dates.MINUTE) if ":" in text else as_local(moment)


def _absolute(relative: re.Match[str], is_ahead: bool) -> str:
    """Turn the forms that dateutil lacks into a date: +3d, 3d ago, tomorrow, and a weekday."""
    today = date.today()
    words, number, unit = relative.group(0, 1, 2)
    is_ahead = is_ahead or words.startswith(("+", "in "))
    weekdays = [index for index, name in enumerate(WEEKDAYS) if name.startswith(words)]
    if number:
        days = int(number) * (7 if unit.startswith("w") else 1)
        if words.endswith("ago") or not is_ahead:
            days = -days
    elif weekdays and is_ahead:  # a weekday is never today
        days = (weekdays[0] - today.weekday()) % 7 or 7
    elif weekdays:
        days = -((today.weekday() - weekdays[0]) % 7 or 7)
    elif words in NEAR_DAYS:
        days = NEAR_DAYS[words]
    else:
        return words
    return (today + timedelta(days)).isoformat()


def find(
    text: str, near: datetime, *, day_first: bool | None = None, zone: tzinfo | None = None
) -> datetime | None:
    """Find the first date in the text. What it leaves out, such as the year, comes from `near`.

    Return None also for 01/02/2024, unless `day_first` says which that is.
    """
    text = re.sub(_CHINESE, lambda parts: "-".join(filter(None, parts.groups())), text[:300])
    text = text.replace("：", ":")
    match = re.search(_DATE, text, re.I | re.A) or re.match(_SHORT, text.strip(), re.I)
    if not match:
        return None
    written = match[0].replace("_", " ").replace(" at ", " ")
    if parts := re.match(_NUMERIC, written):
        if parts[2] == ".":
            day_first = True
        if day_first is None and parts[1] != parts[3] and max(int(parts[1]), int(parts[3])) <= 12:
            return None
    try:
        with warnings.catch_warnings(action="ignore"):
            moment = parser.parse(
                written,
                default=near.replace(microsecond=0, tzinfo=None),
                dayfirst=bool(parts and day_first),
            )
        return moment.replace(tzinfo=moment.tzinfo or zone or moment.astimezone().tzinfo)
    except (ValueError, OverflowError, OSError):
        return None


def past(
    text: str, near: datetime, *, day_first: bool | None = None, zone: tzinfo | None = None
) -> datetime | None:
    """Read a date, a spreadsheet's day or a Unix time.

    Without a year, it is no more than a month after `near`. Without a zone, it is local.
    """
    if re.fullmatch(r"[45]\d{4}(?:[.,]\d+)?", text):  # a spreadsheet's count of days
        seconds = round(float(text.replace(",", ".")) * dates.DAY)
        text = str(datetime(1899, 12, 30) + timedelta(0, seconds))
    if re.fullmatch(r"[12]\d{9}(?:\d{3}|\.\d+)?", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(int(text[:10]), UTC)
    midnight = near.replace(hour=0, minute=0, second=0)
    moment = find(text, midnight, day_first=day_first, zone=zone)
    if moment and moment > near.astimezone() + timedelta(31):
        return find(text, midnight - timedelta(365), day_first=day_first, zone=zone)
    return moment


def is_day_first(texts: Iterable[str]) -> bool | None:
    """Tell whether these dates put the day first, if one such as 25/12/2026 shows it."""
    for parts in filter(None, (re.match(_NUMERIC, text) for text in texts)):
        if max(int(parts[1]), int(parts[3])) > 12:
            return int(parts[1]) > 12
    return None


def leading(text: str) -> str:
    """Return the date that the text begins with, as it is written."""
    match = re.match(rf"(?:{_DATE}|\d+年\d\d?月\d\d?日)", text.lstrip("*[( "), re.I | re.A)
    return match[0] if match else ""


def as_local(moment: datetime) -> str:
    """Write a moment as the ledger and deadlines do: in local time, and midnight as a bare day."""
    return moment.astimezone().strftime(dates.MINUTE).removesuffix(" 00:00")
