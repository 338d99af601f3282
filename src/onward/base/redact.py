"""Take secrets and control characters out of text before it is stored or shown.

A pattern is compiled and run only if one of its keywords occurs, since compiling them all costs
more than a whole command.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from onward.base.secret_patterns import (
    ENDINGS,
    FILE_PLACE,
    ISSUED_KEY,
    KEYS,
    NAME,
    NOT_VALUES,
    PASSWORDS,
    PLACEHOLDER,
    PLAIN_KEY,
    SECRET_KEY,
    SHAPES,
    TERMS,
)
from onward.model import ID_LENGTH, ID_LETTERS, KINDS

Scrub = Callable[[str], str]

MASK = "[redacted]"
NAMES = (*PASSWORDS, *KEYS)
_WAYS_IN = ("cred", "log", "sign", "account", "sudo")  # followed by a user's name as often
SHORTEST_RESPELT = 4  # letters of a private string; "IT" must not take every "it"
LONGEST_JUDGED = 300  # characters of a word, since the time grows with their square
NEARBY = 90  # characters after a name, in which a sentence may give its value
_NAMED_VALUE = (
    rf"(?ai)(?P<name>{NAME})(?=(?P<tail>(?:_[a-z0-9]{{1,12}}){{0,2}})"
    r"""(?P<link>[\\"'\]*]{0,3}(?:: \w{1,9}| string)?"""
    r"""[ \t]{0,30}(?::=|=>|=)[ \t]{0,3}[bf]?(?=["'\\])"""
    r"""|[\\"'\]*]{0,3}[ \t]{0,30}(?::=|=>|=)[ \t]{0,3}|[\\"'*]{0,2} ?[:：]\*{0,2}[ \t]{0,30}"""
    r"""|["'](?:,\s{0,20}"value": ?|, ?| value=|\s{1,20}value: )(?=["'])|\n\s{1,20}value: |"""
    r"""</name>\s{0,30}<value>|\((?=["'])|"?>| {1,20})"""
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,300}?)(?P=quote)|(?P<bare>[^\s"'`]{1,300}+))|)"""
)
_WORD = r"[!#-&*+\--:=?-Z^_a-z~]{6,300}+"  # printable ASCII, less quotes, brackets and commas
_ID = rf"[{ID_LETTERS}]{{{ID_LENGTH}}}\b"
# Letters alone do not tell an id from a name such as `dbpasswd`, so it must stand as in a timeline.
# One that begins with "pw" and a digit counts anywhere, or its end would be taken for the value.
_OWN_IDS = rf"\b(?:{'|'.join(KINDS)}|user's words) {_ID}(?: by {_ID})?|\b(?=pw\d){_ID}"
# What leads up to a value in a sentence.
_LEAD = (
    r"""(?i)(?:\b(?:is|was|to|now|still|as|be|use|using|with|and|try|type|enter|it's|its|are"""
    r"""|password|pw|passphrase)|[:：=为為是成はをがに/—-]|^,?)[ \u3000]?["'`「“*]{0,2}$"""
)
# Straight after a name, as in PKey<Private>, it is a type unless something closes it.
_PRIVATE = (
    r"(?is)(?<!`)<private>(?:(?:(?!<private>).)*?</private>"
    r"|(?<![\w:]<private>)(?! tags?\b).*?(?:</private>|\Z))"
)
_CONTROL = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def scrub(text: str, literals: Sequence[str] = ()) -> str:
    """The text as it may be stored and shown. `literals` are the config's private strings."""
    text = without_literals(printable(text), literals)
    lowered = text.lower()
    if "<private>" in lowered:
        text = re.sub(_PRIVATE, "", text)
    for keywords, pattern in SHAPES:
        for keyword in keywords:
            if keyword in lowered:
                text = re.sub(pattern, _mask, text)
                break
    spans = [*_named_values(text), *_random_words(text)]
    parts, done = [], 0
    for start, end in sorted(spans):
        parts += [text[done:start], MASK] if start >= done else []
        done = max(done, end)
    return "".join(parts) + text[done:]


def without_literals(text: str, literals: Sequence[str]) -> str:
    """Also as a branch or a file would spell one: "Acme Corp" covers `acme-corp`."""
    for literal in literals:
        text = text.replace(literal, MASK)
        words = literal.lower().split()
        if len(literal) >= SHORTEST_RESPELT and words and words[0] in text.lower():
            spelling = "[-_. ]?".join(map(re.escape, words))
            text = re.sub(rf"(?i)(?<![^\W\d_]){spelling}(?![^\W\d_])", MASK, text)
    return text


def scrub_value(name: str, value: str) -> str:
    """A cell or a setting, whose name is often all that shows it to be a secret."""
    text = scrub(f"{name}={value}")
    return text[len(name) + 1 :] if text.startswith(f"{name}=") else scrub(value)


def names_secret(name: str) -> bool:
    return any(word in name.lower() for word in NAMES)


def printable(text: str) -> str:
    """Without terminal escapes, direction overrides, or line ends other than a newline."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return re.sub(_CONTROL, "", text)


def _mask(found: re.Match[str]) -> str:
    start, end = found.span(found.lastindex or 0)
    if found.string[start:end].lstrip("\"'").startswith("$"):
        return found[0]  # the name of a variable, not its value
    return found.string[found.start() : start] + MASK + found.string[end : found.end()]


def _random_words(text: str) -> Iterator[tuple[int, int]]:
    """The keys of services that nobody has listed. Hashes are in one case, and so are left."""
    if len(text) >= 28:
        for found in re.finditer(r"(?<![A-Za-z0-9])[A-Za-z0-9]{24,}+[\w+/=.-]*+", text):
            word, start = found[0].rstrip("."), found.start()
            lead = re.split(r"[^\w+/.:#-]", text[max(start - 200, 0) : start])[-1]
            is_id = re.search(
                r"(?i)://|^[/.]|sha\d+-|(?:^|:)(?:toolu|call|msg|req|ses|resp|AAAA)",
                lead + word[:4],
            )
            is_mixed = not (word.islower() or word.isupper()) and len(lead + word) >= 28
            if is_mixed and _is_random(word[:LONGEST_JUDGED]) and not is_id:
                yield start - len(lead.rpartition(":")[2]), start + len(word)


def _named_values(text: str) -> Iterator[tuple[int, int]]:
    """Those given to a name such as `DB_PASSWORD` or `--token`, or in a sentence about one."""
    lowered, starts = text.replace("İ", "i").lower(), []  # the one letter whose lower case is two
    for name in NAMES:
        at = -1
        while (at := lowered.find(name, at + 1)) >= 0:  # thirty times as fast as the pattern
            starts.append(at)
    pattern = re.compile(_NAMED_VALUE) if starts else None
    for found in filter(None, (pattern.match(text, at) for at in starts)) if pattern else ():
        value = found["quoted"] or _bare_value(found["bare"] or "")
        if value and _is_secret(found, value):
            yield (start := found.start("quoted" if found["quote"] else "bare")), start + len(value)
        elif not (
            value.startswith(MASK[:-1])
            or re.match(r"[A-Za-z_]", text[found.end() : found.end() + 1])
            or _is_in_own_id(found)
        ):
            yield from _in_sentence(found)


def _is_in_own_id(name: re.Match[str]) -> bool:
    """Chance puts a name such as "pw" into an id now and then."""
    start = max(name.start() - NEARBY, 0)
    nearby = name.string[start : name.end() + NEARBY]
    ids = re.finditer(_OWN_IDS, nearby)
    return any(each.start() <= name.start() - start < each.end() for each in ids)


def _in_sentence(name: re.Match[str]) -> Iterator[tuple[int, int]]:
    """As in "the password for staging is …" or "use … as the token"."""
    text = name.string
    is_chosen = name["name"].lower().startswith(PASSWORDS) and name["name"] != "PASS"
    before = re.split(r"\n|[.。] ", text[max(name.start() - 70, 0) : name.start()])[-1]
    after = re.split(
        r"\n(?!\s*\S+\s*$)|[.?]\s(?=[A-Z][a-z]+ )|。", text[name.end() : name.end() + NEARBY + 200]
    )[0]
    is_plain_key = name["name"].lower() == "key" and not re.search(SECRET_KEY, before)
    may_be_secret_key = is_plain_key and not re.search(PLAIN_KEY, before)
    if is_chosen and (span := _plainly_told(name["name"].lower(), before, after)):
        yield name.end() + span[0], name.end() + span[1]
    for found in re.finditer(_WORD, after):
        word = found[0].lstrip(":=*").rstrip(".:?*")
        start = found.start() + found[0].index(word)
        if start >= NEARBY:
            break
        is_led = bool(re.search(_LEAD, after[max(start - 14, 0) : start]))
        is_next = after[:start].strip(" :=\"'`") in ("", "is")  # not "the key commit is"
        is_issued = may_be_secret_key and is_next and bool(re.fullmatch(ISSUED_KEY, word))
        if _is_told(word, is_chosen, is_led and (is_issued or not is_plain_key)):
            yield name.end() + start, name.end() + start + len(word)
    if told := re.search(
        rf"(?<![\w@#])({_WORD})[\"'`]? (?:as|is|for) (?:the|your|my|our|a)\b[\w -]{{0,30}}$", before
    ):
        start = name.start() - len(before) + told.start()
        yield from [(start, start + len(told[1]))] * _is_told(told[1], is_chosen, not is_plain_key)


def _plainly_told(name: str, before: str, after: str) -> tuple[int, int] | None:
    """Where the sentence leaves no doubt, so that the value may be plain words or digits."""
    link = (
        r"(?:(?: (?:for|of|on|to) [\w -]{1,40}?)? (?:is|was)(?: now| still)? |[:：] ?|[是为為はを])"
    )
    may_be_digits = name in ("pin", "passcode", "暗証番号", "密码", "密碼")
    if may_be_digits and (found := re.match(rf"(?a){link}(\d{{4,12}})(?![\d位桁]| \w+s\b)", after)):
        return found.span(1)
    if name.startswith(_WAYS_IN) or name == "pass":
        return None
    if found := re.match(rf'{link}["“「]([a-z][a-z -]{{7,100}})["”」]', after):
        return found.span(1)
    if name == "passphrase" and (found := re.match(r": ((?:[a-z]{3,12} ?){4,8})$", after)):
        return found.span(1)
    is_pair = re.search(r"(?i)(?:\bwith|\buser(?:name)? \S+(?: and)?) $", before)
    found = re.match(rf"(?:{link}{'| ' * bool(is_pair)})([a-z]{{10,40}})\b(?![-_(])", after)
    return found.span(1) if found and not re.match(ENDINGS, found[1]) else None


def _is_told(word: str, is_chosen: bool, is_led: bool) -> bool:
    """`is_led` where the sentence points to it, which then needs less to look like a secret."""
    if (
        len(word) > 200
        or _is_no_value(word, False)
        or re.match(TERMS, word)
        or re.search(r"://|=\w|^[\w.+-]+@[\w-]+\.[a-z]+$", word)
    ):
        return False
    is_hash = re.fullmatch(r"[0-9a-f-]+", word)
    if _is_random(word) and len(word) >= (12 if is_chosen else 16):
        return is_led or not is_hash
    has_digit, has_sign = bool(re.search(r"\d", word)), bool(re.search(r"[!@#$%^&*+~]", word))
    if (
        not is_chosen
        or not re.search(r"[A-Za-z]{2}", word)
        or "/" in word
        or (is_hash and len(word) < 12)
    ):
        return False
    is_phrase = word.count("-") >= 2 and len(word) >= 16
    return (has_digit and has_sign) or (is_led and (has_digit or has_sign or is_phrase))


def _is_random(word: str) -> bool:
    """A name is made of words, and chance changes between capitals, small letters and digits."""
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word)
    is_base32 = re.fullmatch(r"(?=.*\d.*[A-Z])[A-Z\d]{16,}|[0-9a-f-]{32,}", word)
    return bool(is_base32 and len(set(word)) > 4) or (
        len(runs) > 4
        and sum(map(len, runs)) < (3.1 if len(word) < 24 else 3.5) * len(runs)
        and bool(re.search(r"[A-Za-z]\d+[A-Za-z]|(?:[a-z][A-Z]{2}.*){2}", word))
    )


def _bare_value(word: str) -> str:
    """The word without the punctuation, the next parameter or the tag that follows it."""
    return re.split(r"[;&]\w[\w ]{0,30}=|;\w+$|[^ -~]|</", word)[0].rstrip(".,;)}")


def _is_secret(found: re.Match[str], value: str) -> bool:
    name, link, quoted = found["name"].lower(), found["link"], bool(found["quote"])
    before = found.string[max(found.start() - 30, 0) : found.start()]
    has_digit, shouted = any(map(str.isdigit, value)), found["name"].isupper()
    random = (
        len(value) >= 16
        and (has_digit or _is_random(value))
        and not value.isdigit()
        and " " not in value
    )
    if _is_no_value(value, quoted) or (
        found["tail"] and not _is_variant(found["tail"], shouted, value)
    ):
        return False
    if not (quoted or value.isdigit()) and re.match(TERMS, value):
        return False
    if name == "key" and not re.search(SECRET_KEY, before):
        # A cache key or a primary key is no secret; `MAPS_KEY=…` and `"key": "…"` may be.
        in_data = before.endswith(('"', "?", "&")) and value.isalnum()
        is_issued = re.fullmatch(ISSUED_KEY, value) and not re.search(PLAIN_KEY, before)
        return random and bool(in_data or is_issued or (before.endswith("_") and shouted))
    is_option = re.search(r"(?:(?:^|\s)-[\w-]*|[?&;]\w*|-D[\w.]*)$", before)
    is_password = name.startswith(PASSWORDS) and not name.startswith(_WAYS_IN)
    if not link.strip():
        is_set = (is_password and (shouted or name == "pass")) or before.endswith("_")
        return bool(is_option) or (is_set and (quoted or (has_digit and not value[0].isdigit())))
    # As in a shell, an .env file, a URL or XML, where a bare word cannot be a variable of the code.
    is_tag = link.endswith(">") and link != "=>" and "<" in before
    assigned = (link == "=" and bool(shouted or is_option or "." in before[-1:])) or is_tag
    if not is_password:
        literal = assigned or (quoted and name in ("key", "secret"))
        is_long = len(value) >= 8 and not value.isdigit()
        return random or (
            is_long and (literal or (has_digit and (value.isalnum() or name == "secret")))
        )
    end = found.end("link") + len(value)
    ends_line = found.string[end : end + 1] in ("", "\n")
    in_file = (
        ends_line
        and name != "pass"
        and re.fullmatch(r"[a-z]+|\w+(?:-\w+){2,}", value)
        and (link.strip() == ":" or "-" in value)
    )
    is_measure = name == "pass" and value[0].isdigit() and not shouted
    is_typed = (
        assigned or quoted or has_digit or in_file or any(sign in value for sign in "!@#%^*+")
    )
    return (
        bool(is_typed)
        and not is_measure
        and not (found["name"] == "PASS" and ":" in link and before[-1:] != "_")
    )


def _is_variant(tail: str, shouted: bool, value: str) -> bool:
    """`DB_PASSWORD_PROD` holds a password; `PASSWORD_HASHER` and `token_count` do not."""
    last = tail.rpartition("_")[2].lower()
    stages = (
        "base",
        "prod",
        "production",
        "staging",
        "stage",
        "dev",
        "test",
        "old",
        "new",
        "value",
    )
    return last in stages or last.isdigit() or (shouted and last != "id" and _is_random(value))


def _is_no_value(value: str, quoted: bool) -> bool:
    """A placeholder, a path, a fraction or a piece of code."""
    if len(value) < 4 or value.lower() in NOT_VALUES or re.match(FILE_PLACE, value):
        return True
    if re.match(PLACEHOLDER, value) or value.startswith(MASK[:-1]):
        return True
    if value[0] in "$*-~=":  # a variable, an option or a path, unless chance has made it
        return not (value[1:].isalnum() and _is_random(value))
    path_or_fraction = r"https?://|[A-Z]:\\|"
    path_or_fraction += r"[\w./-]*/[\w-]++\.[a-z]{1,4}(?::[\d-]+)?$|\.?/[a-z_./-]+$|\d+\.\d+$"
    code = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+_[A-Z_]+$"
    return bool(re.match(path_or_fraction, value) or (not quoted and re.match(code, value)))
