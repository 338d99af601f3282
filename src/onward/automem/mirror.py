"""Make what an AutoMem server has of one lesson agree with what should stand.

The server ignores a client's id, so a tag with the entry's id shows which memory is the lesson's.
"""

from typing import TYPE_CHECKING, NamedTuple

from onward.base import dates
from onward.model import FORGOTTEN, Entry, Json, derived_id

if TYPE_CHECKING:
    from onward.automem.client import AutoMem

MAX_CONTENT = 2_000
STANDS, ENDED = "stands", "ended"  # or FORGOTTEN
ENDED_TAG = "onward-ended"  # an ended memory cannot be revived, so the lesson then gets a new one
FAR_AHEAD = "2999-01-01T00:00:00Z"  # an update cannot remove an expiry


class Lesson(NamedTuple):
    entry: Entry  # only its id, if it is no longer in the notes
    state: str
    tags: tuple[str, ...] = ()
    text_tag: str = ""  # by which the first release knew it

    def fingerprint(self) -> str:
        entry = self.entry
        expiry = entry.until and f"expires {entry.until}"
        words = (entry.text, entry.why, expiry) if self.state == STANDS else ()
        return f"{self.state}:{derived_id(entry.superseded_by, *words)}"


def content(text: str, why: str) -> str:
    return (text + (f" Why: {why}" if why else ""))[:MAX_CONTENT]


def mirror(client: "AutoMem", lesson: Lesson, sent: str) -> None:
    """`sent` is its fingerprint when this clone last did so. Safe to repeat after any failure."""
    entry = lesson.entry
    found = client.find(*filter(None, (_tag(entry.id), lesson.text_tag)))
    live = [memory for memory in found if ENDED_TAG not in _tags(memory)]
    if lesson.state == FORGOTTEN:
        for memory in found:
            client.delete(memory)
    elif lesson.state == ENDED:
        _end(client, live, entry.superseded_by)
    elif sent and live:
        _revise(client, lesson, live)
    # What another clone sent may be newer than the notes here, so it is left as it is.
    elif (sent or not found) and not dates.has_passed(entry.until):
        _store(client, lesson)


def has_ended(memory: Json) -> bool:
    """The server's vector store never hears of the expiry that a memory is stored with."""
    moments = (memory.get("t_invalid"), about(memory).get("expires"))
    expiries = filter(None, (dates.seconds(str(moment)) for moment in moments))
    return ENDED_TAG in _tags(memory) or any(at <= dates.seconds(dates.now()) for at in expiries)


def about(memory: Json) -> Json:
    return metadata if isinstance(metadata := memory.get("metadata"), dict) else {}


def _store(client: "AutoMem", lesson: Lesson) -> None:
    entry = lesson.entry
    moments = {"timestamp": dates.normalised(entry.date), "t_invalid": dates.end_of(entry.until)}
    memory = {
        "content": content(entry.text, entry.why),
        "metadata": _metadata(entry),
        "type": "Insight",
        "importance": 0.8,
        "tags": [*lesson.tags, _tag(entry.id)],
    }
    client.store(memory | {key: at for key, at in moments.items() if at})


def _revise(client: "AutoMem", lesson: Lesson, live: list[Json]) -> None:
    """New words get a new memory, since no update reaches the summary made of the old ones."""
    entry = lesson.entry
    same = [m for m in live if _words_of(m) == content(entry.text, entry.why)][:1]
    if not same:
        _store(client, lesson)
    elif entry.until or "t_invalid" in same[0]:
        expiry = dates.end_of(entry.until) or FAR_AHEAD
        client.update(same[0], {"t_invalid": expiry, "metadata": about(same[0]) | _metadata(entry)})
    for memory in live:
        if memory not in same:
            client.delete(memory)


def _words_of(memory: Json) -> str:
    """As Onward sent them. The server may have put a summary in the place of the content."""
    text, why = (str(about(memory).get(key) or "") for key in ("text", "why"))
    return content(text, why) if text else str(memory.get("content"))


def _end(client: "AutoMem", memories: list[Json], successor: str) -> None:
    found = client.find(_tag(successor)) if memories and successor else []
    for memory in memories:
        for new in found:
            if ENDED_TAG not in _tags(new) and new.get("id") != memory.get("id"):
                client.invalidate(memory, new)
        client.update(memory, {"t_invalid": dates.now(), "tags": [*_tags(memory), ENDED_TAG]})


def _metadata(entry: Entry) -> Json:
    expires = dates.end_of(entry.until)
    return {"text": entry.text, "why": entry.why, "source": entry.source, "expires": expires}


def _tag(id: str) -> str:
    return f"onward-entry:{id}"


def _tags(memory: Json) -> list[str]:
    return list(map(str, tags)) if isinstance(tags := memory.get("tags"), list) else []
