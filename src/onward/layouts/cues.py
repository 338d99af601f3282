"""What a sentence of another tool's notes is by its own words, under whatever heading."""

import re

from onward.text import sentences as plain_sentences

VERBS = """add address adjust apply ask audit build bump check commit compare complete configure
    confirm connect consider continue convert create debug decide define delete deploy develop edit
    enable extend figure find finish fix generate get implement improve inspect install integrate
    investigate look make measure merge migrate move open pick prepare publish push read refactor
    remove rename replace resolve review rotate run send set ship start submit switch test try tune
    update upgrade upload use validate verify wire write"""
_ORDER = (
    r"\W*(?:(?:then|first|also|optionally|manually),? )?(?:re-?)?"
    rf"(?:{'|'.join(VERBS.split())})(?![\w:/-])"
)
ORDER = f"(?i){_ORDER}"  # how a line that tells someone what to do begins
_LEAVE = r"(?:asking|approval|permission|confirm\w+|sign-?off|go-?ahead|the user)"
_CLAUSE = r"(?:^\W*(?:please )?|[—–;:,]\W{0,2} \W{0,2}|\bso )"
DO_NOT = rf"(?i){_CLAUSE}(?:do not|don['’]t)\b"
PROHIBITION = (
    rf"{DO_NOT}|{_CLAUSE}(?:never|always|must not|avoid|be careful|beware)\b"
    r"|^\W*(?:keep|preserve|maintain|prefer|stick (?:to|with)|stay|treat|leave|only (?:use|run)"
    r"|stop (?:after|and|if|when|before)|(?:stage|commit|use|edit|touch|run|change) only) "
    r"|\b(?:must(?! have\b)|should (?:not|never|stay|always)|shouldn['’]t|not allowed|on hold"
    r"|forbid(?:s|den)?|off.limits|standing instruction|rule:)(?!\w)"
    r"|\b(?:ask|check with) (?:the user|me|first)\b|\b(?:ask|confirm) before\b"
    rf"|\b(?:without|requires?|needs?|only (?:after|with|if|when)) (?:\w+(?:'s)? ){{0,2}}{_LEAVE}\b"
    rf"|^{_ORDER}[^.;]{{3,80}}(?:, not| \(not|, never| (?:before|after) (?:each|every|any)) "
    r"|(?-i:\b(?:is NOT \w+ for|[dD]o NOT|DO NOT|NEVER|ALWAYS|ONLY)\b)"
    r"|(?:^|[，；：。*])(?:不要|别|勿|不可|不应|不许|不准|只能)|禁止|不得|必须|务必|严禁|切勿|请勿"
    r"|不允许|一律|仅限|保持不动|需要?(?:你|用户)(?:确认|同意|拍板)"
    r"|ないこと|ないでください|ては(?:いけ|なら)ない|必ず|厳禁|絶対に|(?:触[れら]|使わ|変更し)ない"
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
    r"|.*(?:\bthe (?:priority|purpose) is \w+ing|[がは]\w{0,4}目標|目标是)"
    r"|(?:hand-?off|plan) for \w+ing\b)",
    "next": r"(?i)\bnext (?:step|action|thing|move)s? (?:is|are|should be|would be)\b"
    r"|^\W*next (?:step|action)s?:"
    r"|^\W*(?:next(?: up)?,|start by|begin by) \w|^\W*(?:下一步|接下来)",
    "rule": PROHIBITION,
    "dead-end": FAILURE,
    "blocker": r"(?i)\b(?:blocked (?:on|by|until)|awaiting|waiting (?:on|for) (?:the )?user)\b"
    r"|\buser has not yet\b|阻塞中",
    "todo": r"(?i)\b(?:still needs?|(?:needs?|yet|remains?|has|have) to be \w+(?:ed|en|ne|lt|un)"
    r"|not yet (?:implemented|done|written|built|run|wired|deployed))\b|尚未(?:实现|完成)|还需要?",
}
# A command that tests or builds the project.
CHECK = (
    r"(?m)\b(?:pytest|unittest|tox|tsc|ctest|(?:npm|pnpm|yarn|bun)(?: run)? (?:test|build|check)"
    r"|(?:cargo|go|dotnet|swift|flutter|mvn|gradlew?|make) (?:test|build|check)|node --test)\b"
)
# A line that says of itself that it is finished, or that it is not.
FINISHED = (
    r"(?i)\W{0,2}\[(?:done|completed?|✓)\]|~~.*~~|.*(?:[—–-] |\*\*|\()(?-i:DONE)\b|.*[✅✔]\W*$"
    r"|.*\((?:skipped|fixed|resolved)(?: (?:in|by|for|per) [^()]*)?\)\W*$"
    r"|.*[（(，]已(?:解决|修复)\W*$"
)
UNFINISHED = r"(?i)\W{0,2}\[(?:pending|todo|in.progress|blocked)\]"
DEPENDENT = r"(?:It|They|This|That) |\W*(?:[\w'’]+ ){1,3}(?:it|them|that|this)\b[\w ]{0,20}\W*$"


def sentences(text: str) -> list[str]:
    """One that says nothing alone, such as "Leave it alone.", is joined to the one before."""
    joined: list[str] = []
    for part in plain_sentences(re.sub(r"(?<=[.!?]\*\*) ", "\n", text)):
        is_dependent = joined and len(joined[-1]) < 200 and re.match(DEPENDENT, part[:1000])
        if is_dependent and of_sentence(part) not in ("", "goal"):
            joined[-1] += f" {part}"
        else:
            joined.append(part)
    return joined


def of_sentence(sentence: str) -> str:
    parts = plain_sentences(sentence[:1000].replace("**", ""))
    return next((t for t, cue in CUES.items() if any(re.search(cue, p) for p in parts)), "")


def box(text: str) -> bool | None:
    """As if it had a box that is ticked or not."""
    text = text[:1000]
    return True if re.match(FINISHED, text) else False if re.match(UNFINISHED, text) else None
