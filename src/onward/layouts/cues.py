"""What a sentence of another tool's notes is by its own words, under whatever heading."""

import re

PROHIBITION = (
    r"(?i)(?:^\W*(?:please )?|[—–;:,] \W{0,2})(?:do not|don['’]t|never|always|must not|avoid)\b"
    r"|\b(?:must(?! have\b)|should (?:not|never|stay)|shouldn['’]t|not allowed|on hold)\b"
    r"|\b(?:ask|check with) (?:the user|me|first)\b|(?-i:\b(?:is NOT \w+ for|[dD]o NOT|NEVER)\b)"
    r"|(?:^|[，；：。*])(?:不要|别|勿)|禁止|不得|必须|务必|保持不动|しないこと|必ず"
)
ABANDONMENT = (
    r"(?i)\bdead[ -]end\b|\b(?:was|were) abandoned\b|行不通|试过.{0,60}(?:失败|不行|无效)"
    r"|\btried\b.{0,200}\b(?:fail|conflict|abandon|revert|broke|worse|but\b|\w+n['’]t|not\b)"
    r"|\b(?:did|does)(?: not|n['’]t) (?:work|help)\b"
)
FAILURE = rf"{ABANDONMENT}|(?<!\d )\bfailed (?:\(|because)|(?-i:\b(?:does|did|is) NOT\b)"
# By topic; the first that fits a sentence wins.
CUES = {
    "goal": r"(?i)^\W*(?:(?:the|our|your) (?:\w+ )?(?:goal|job|task|aim|objective) (?:\w+ )?is\b"
    r"|(?:hand-?off|plan) for \w+ing\b)",
    "next": r"(?i)\bnext (?:step|action|thing|move)s? (?:is|are|should be|would be)\b"
    r"|^\W*(?:next|start by|begin by),? \w|^\W*(?:下一步|接下来)",
    "rule": PROHIBITION,
    "dead-end": FAILURE,
    "blocker": r"(?i)\b(?:blocked (?:on|by|until)|awaiting|waiting (?:on|for) (?:the )?user)\b"
    r"|\buser has not yet\b|阻塞中",
}
# How a line that tells someone what to do begins.
ORDER = (
    r"(?i)\W*(?:then |first )?(?:add|apply|ask|build|check|commit|configure|confirm|convert|create"
    r"|decide|delete|deploy|edit|finish|fix|implement|install|investigate|merge|move|open|publish"
    r"|push|read|remove|replace|review|run|set|start|submit|test|try|update|verify|wire|write)\b"
)
# A line that says of itself that it is finished, or that it is not.
FINISHED = (
    r"(?i)\W{0,2}\[(?:done|completed?|✓)\]|~~.*~~|.*(?:[—–-] |\*\*|\()(?-i:DONE)\b|.*[✅✔]\W*$"
)
UNFINISHED = r"(?i)\W{0,2}\[(?:pending|todo|in.progress|blocked)\]"


def of_sentence(sentence: str) -> str:
    return next((topic for topic, cue in CUES.items() if re.search(cue, sentence[:1000])), "")


def box(text: str) -> bool | None:
    """As if it had a box that is ticked or not."""
    text = text[:1000]
    return True if re.match(FINISHED, text) else False if re.match(UNFINISHED, text) else None
