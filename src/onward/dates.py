"""Moments (UTC, for machines) and deadlines (local time, for people).

`datetime` is imported where it is needed, because saving a note needs only `now`.
"""

import re
import sys
import time
from typing import TYPE_CHECKING

from onward.errors import UsageError
from onward.text import count

DAY = 86_400
MINUTE = "%Y-%m-%d %H:%M"
MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"


def now() -> str:
    return stamp(time.time())


def stamp(epoch: float) -> str:
    whole, milliseconds = divmod(int(epoch * 1000), 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{milliseconds:03}Z"


def seconds(moment: str) -> float:
    """Seconds since the epoch, or 0 for what is not a date."""
    if TYPE_CHECKING or sys.implementation.name != "cpython":
        from datetime import datetime
    else:  # in Python 3.11, `datetime` first defines all that it then takes from here
        from _datetime import datetime

    try:
        return max(datetime.fromisoformat(moment).timestamp(), 0)
    except (ValueError, OverflowError, OSError):
        return 0


def normalised(moment: str) -> str:
    """Another program's timestamp in the form that sorts correctly beside ours."""
    if len(moment) == len("2000-01-01T00:00:00.000Z") and moment.endswith("Z"):
        return moment
    epoch = seconds(moment)
    return stamp(epoch) if epoch else ""


def ago(moment: str) -> str:
    epoch = seconds(moment)
    if not epoch:
        return "an unknown time"
    age = time.time() - epoch
    for unit, length, least in (("day", DAY, 2), ("hour", 3600, 1), ("minute", 60, 1)):
        if age >= least * length:
            return f"{count(int(age // length), unit)} ago"
    return "moments ago"


def clock(moment: str) -> str:
    """Local time, with only as much of the date as differs from today's."""
    epoch = seconds(moment)
    if not epoch:
        return "an unknown time"
    then, today = time.localtime(epoch), time.localtime()
    if then[:3] == today[:3]:
        return time.strftime("%H:%M", then)
    return time.strftime("%b %d %H:%M" if then.tm_year == today.tm_year else MINUTE, then)


def local(moment: str, form: str = "%Y-%m-%d") -> str:
    epoch = seconds(moment)
    return time.strftime(form, time.localtime(epoch)) if epoch else "undated"


def parse_deadline(typed: str) -> str:
    """`YYYY-MM-DD` or `YYYY-MM-DD HH:MM`, from the spellings that have only one meaning."""
    from datetime import datetime

    text = " ".join(typed.lower().replace(",", " ").split())
    try:
        if re.match(r"\d{4}-\d\d-\d\d[t ]\d\d:", text):
            return datetime.fromisoformat(text.upper()).astimezone().strftime(MINUTE)
        day, _, hour = text.rpartition(" ") if ":" in text else (text, "", "")
        at = datetime.strptime(hour, "%H:%M").strftime(" %H:%M") if hour else ""
        return _day(day or "today") + at
    except (ValueError, OverflowError):
        raise UsageError(
            f"cannot read the date {typed!r}: write it like 2027-01-31, '2027-01-31 14:00', "
            "'Jan 31', tomorrow, friday or +3d"
        ) from None


def _day(text: str) -> str:
    from datetime import date, timedelta

    today = date.today()
    offset = {"yesterday": -1, "today": 0, "tomorrow": 1}.get(text)
    if found := re.fullmatch(r"(?:\+|in )(\d+) ?(d|days?|w|weeks?)", text):
        offset = int(found[1]) * (7 if found[2].startswith("w") else 1)
    elif weekday := _position(text, WEEKDAYS):
        offset = (weekday - today.isoweekday()) % 7 or 7
    if offset is not None:
        return (today + timedelta(offset)).isoformat()
    if found := re.fullmatch(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", text):
        return date(*map(int, found.groups())).isoformat()
    found = re.fullmatch(
        r"(?:([a-z]+)\.? (\d\d?)(?:st|nd|rd|th)?|(\d\d?)(?:st|nd|rd|th)? ([a-z]+))( \d{4})?", text
    )
    if not found:
        raise ValueError(text)
    month, day = _position(found[1] or found[4], MONTHS), int(found[2] or found[3])
    meant = date(int(found[5] or today.year), month, day)
    if not found[5] and (today - meant).days > 31:  # without a year, a deadline looks ahead
        meant = meant.replace(year=today.year + 1)
    return meant.isoformat()


def _position(word: str, names: str) -> int:
    matches = (n for n, name in enumerate(names.split(), 1) if name.startswith(word))
    return next(matches, 0) if len(word) >= 3 else 0


def has_passed(deadline: str) -> bool:
    """A deadline without a time lasts to the end of its day."""
    return bool(seconds(deadline)) and deadline < time.strftime(MINUTE)[: len(deadline)]


def describe_due(deadline: str) -> str:
    if has_passed(deadline):
        return f"OVERDUE since {deadline}"
    for word, days in (("today", 0), ("tomorrow", 1)):
        if deadline[:10] == time.strftime("%Y-%m-%d", time.localtime(time.time() + days * DAY)):
            return f"due {word}{deadline[10:]}"
    return f"due {deadline}"
