"""A run's standing: its status as it was given, or else as its free verdict reads."""

import re
from functools import lru_cache

from onward.model import Experiment

KEEP, DISCARD, INVALID = STATUSES = "keep", "discard", "invalid"

# The verdicts that Onward itself gives a run that has no result yet, or will have none.
RUNNING, SCHEDULED, CANCELLED, UNFINISHED = "running", "scheduled", "cancelled", "unfinished"
_WITHOUT_RESULT = (RUNNING, SCHEDULED, "cancel", UNFINISHED, "pruned", "waiting", "incomplete")
_FAILURE = (
    r"(?:crash(?:ed|es)?|fail(?:ed|s|ure)?|error(?:ed|s)?|killed|died|oom)\b"
    r"(?! (?:rate|down|up|fell|halved|dropped)|.*\bke(?:ep|pt))"
)
_CLAUSE_END = r"[,;:()!]|\.(?!\d)| [-–—]+ |\b(?:but|so|and|because|due to)\b"
_BAN = r"\b(?:do not|don't|dont|never|must not|not to) (?:use|trust|submit|be used|be trusted)\b"
_FLAW = (
    r"\b(?<!memory )(?:leak(?!y[ _-]?relu)\w*|invalid|bug|bugs|buggy|broken|contaminated|bogus)\b"
)
# Of a flaw, within its clause: the words before it and after it that say there is none.
_DENIED_BEFORE = (
    r"\b(?:no|not|non|never|without|zero|(?<!to )fix\w*|remov\w*|avoid\w*|dropp\w*|checked)\b|n't"
)
_DENIED_AFTER = (
    r"[ -](?:free|proof|safe)|(?!.*\bnot\b).*\b(?:fix(?:ed)?|removed|gone|ruled out|passed)\b"
)
_DISCARD = r"discard|reject|revert|abandon|(?:do not|don't|not) (?:keep|kept)"


def status(row: Experiment) -> str:
    """Return KEEP, DISCARD, INVALID, or an empty string if nothing says."""
    given = row.status.lower()
    return given if given in STATUSES else _read(row.verdict) or _read(row.status)


def has_failed(row: Experiment) -> bool:
    """Tell whether it crashed, unless it was kept all the same."""
    return tells_of_failure(row.verdict) and row.status.lower() != KEEP


def was_rejected(row: Experiment) -> bool:
    """Tell whether it was discarded or is invalid, as a crash is."""
    return status(row) in (DISCARD, INVALID)


def is_dead_end(row: Experiment) -> bool:
    """Tell whether its idea was tried and rejected. A crash says nothing of the idea."""
    return was_rejected(row) and not has_failed(row)


def is_under_way(row: Experiment) -> bool:
    return row.verdict in (RUNNING, SCHEDULED)


def may_be_best(row: Experiment) -> bool:
    if not (row.verdict or row.status):
        return True
    is_unfinished = row.verdict.lower().startswith(_WITHOUT_RESULT)
    return status(row) == KEEP or not (is_unfinished or was_rejected(row))


def describe(row: Experiment) -> str:
    """Return the verdict, after the status if that says more."""
    if not row.status or row.verdict.lower().startswith(row.status.lower()):
        return row.verdict
    return f"{row.status}: {row.verdict}" if row.verdict else row.status


@lru_cache(maxsize=1024)
def tells_of_failure(verdict: str) -> bool:
    return bool(re.match(_FAILURE, _plain(verdict)))


@lru_cache(maxsize=1024)
def _read(verdict: str) -> str:
    text = _plain(verdict)
    if re.match(_DISCARD, text):
        return DISCARD
    if re.search(_BAN, text):
        return INVALID
    if re.match(r"(?:keep|keeping|keeper|kept)\b", text):
        return KEEP
    clauses = [clause.strip() for clause in re.split(_CLAUSE_END, text)]
    if tells_of_failure(verdict) or any(map(_names_flaw, clauses)):
        return INVALID
    return DISCARD if any(re.match(_DISCARD, clause) for clause in clauses) else ""


def _names_flaw(clause: str) -> bool:
    for flaw in re.finditer(_FLAW, clause):
        before, after = clause[: flaw.start()], clause[flaw.end() :]
        if not (re.search(_DENIED_BEFORE, before) or re.match(_DENIED_AFTER, after)):
            return True
    return False


def _plain(verdict: str) -> str:
    return verdict[:1000].lower().replace("’", "'").lstrip("*❌✅ ")
