"""Moments (UTC, for machines) and deadlines (local time, for people), and how to word them."""

import time
from datetime import datetime

from onward.base.text import count

DAY = 86_400
MINUTE = "%Y-%m-%d %H:%M"


def now() -> str:
    return stamp(time.time())


def after(moment: str) -> str:
    """Return the time now; or just after that moment, if the clock has been set back since."""
    return stamp(max(time.time(), seconds(moment) + 0.0015))


def stamp(epoch: float) -> str:
    whole, milliseconds = divmod(int(epoch * 1000), 1000)
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(whole)) + f".{milliseconds:03}Z"


def from_milliseconds(moment: object) -> str:
    """Return the stamp of a JavaScript time, or nothing for what is no such time."""
    return stamp(moment / 1000) if isinstance(moment, int | float) and 0 < moment < 1e14 else ""


def seconds(moment: str) -> float:
    """Return the seconds since the epoch, or 0 for what is not a date."""
    try:
        return max(datetime.fromisoformat(moment).timestamp(), 0)
    except (ValueError, OverflowError, OSError):
        return 0


def normalised(moment: str) -> str:
    """Put another program's timestamp into the form that sorts correctly beside ours."""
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


def span(seconds: float) -> str:
    """Word a length of time."""
    if seconds < 120:
        return f"{seconds:.0f} s"
    if seconds < 7_200:
        return f"{seconds / 60:.0f} min"
    return f"{seconds / 3_600:.1f} h"


def clock(moment: str) -> str:
    """Word a moment in local time, with only as much of the date as differs from today's."""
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


def has_passed(deadline: str) -> bool:
    """Tell whether a deadline is over. One without a time lasts to the end of its day."""
    if not seconds(deadline):
        return False
    return deadline < time.strftime(MINUTE)[: len(deadline)]


def end_of(deadline: str) -> str:
    """Return the moment at which `has_passed` turns true, as a timestamp."""
    epoch = seconds(deadline if " " in deadline else f"{deadline} 23:59")
    return stamp(epoch + 60) if epoch else ""


def describe_due(deadline: str) -> str:
    if has_passed(deadline):
        return f"OVERDUE since {deadline}"
    for word, days in (("today", 0), ("tomorrow", 1)):
        if deadline[:10] == time.strftime("%Y-%m-%d", time.localtime(time.time() + days * DAY)):
            return f"due {word}{deadline[10:]}"
    return f"due {deadline}"
