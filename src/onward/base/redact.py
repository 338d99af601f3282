"""Take secrets and control characters out of text before it is stored or shown.

A pattern is compiled and run only if one of its keywords occurs, since compiling them all costs
more than a whole command.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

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
Span = tuple[int, int]  # the start and the end of a secret in a text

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
# What may follow a secret's name, as in `DB_PASSWORD_PROD`.
_VARIANTS = "base prod production staging stage dev test old new value".split()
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
    """Return the text as it may be stored and shown. `literals` are the private strings."""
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
        if start >= done:
            parts += [text[done:start], MASK]
        done = max(done, end)
    return "".join(parts) + text[done:]


def without_literals(text: str, literals: Sequence[str]) -> str:
    """Mask the private strings, also as a file would spell them: "Acme Corp" as `acme-corp`."""
    for literal in literals:
        text = text.replace(literal, MASK)
        words = literal.lower().split()
        if len(literal) >= SHORTEST_RESPELT and words and words[0] in text.lower():
            spelling = "[-_. ]?".join(map(re.escape, words))
            text = re.sub(rf"(?i)(?<![^\W\d_]){spelling}(?![^\W\d_])", MASK, text)
    return text


def scrub_value(name: str, value: str) -> str:
    """Redact a cell or a setting, whose name is often all that shows it to be a secret."""
    text = scrub(f"{name}={value}")
    return text[len(name) + 1 :] if text.startswith(f"{name}=") else scrub(value)


def names_secret(name: str) -> bool:
    return any(word in name.lower() for word in NAMES)


def printable(text: str) -> str:
    """Remove terminal escapes and direction overrides, and end every line with a newline."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    for line_end in ("\r\n", "\r", "\x85", "\u2028", "\u2029"):
        text = text.replace(line_end, "\n")
    return re.sub(_CONTROL, "", text)


def _mask(match: re.Match[str]) -> str:
    """Mask the match's last group, or else all of it."""
    start, end = match.span(match.lastindex or 0)
    if match.string[start:end].lstrip("\"'").startswith("$"):
        return match[0]  # the name of a variable, not its value
    return match.string[match.start() : start] + MASK + match.string[end : match.end()]


def _random_words(text: str) -> Iterator[Span]:
    """Find the keys of services that nobody has listed. Hashes are in one case, and so are left."""
    if len(text) < 28:
        return
    for match in re.finditer(r"(?<![A-Za-z0-9])[A-Za-z0-9]{24,}+[\w+/=.-]*+", text):
        word, start = match[0].rstrip("."), match.start()
        lead = re.split(r"[^\w+/.:#-]", text[max(start - 200, 0) : start])[-1]
        is_id = re.search(
            r"(?i)://|^[/.]|sha\d+-|(?:^|:)(?:toolu|call|msg|req|ses|resp|AAAA)", lead + word[:4]
        )
        is_mixed = not (word.islower() or word.isupper()) and len(lead + word) >= 28
        if is_mixed and _is_random(word[:LONGEST_JUDGED]) and not is_id:
            yield start - len(lead.rpartition(":")[2]), start + len(word)


def _named_values(text: str) -> Iterator[Span]:
    """Find values given to a name such as `DB_PASSWORD` or `--token`, or in a sentence on one."""
    for match in _names_in(text):
        value = match["quoted"] or _bare_value(match["bare"] or "")
        if value and _is_secret(match, value):
            start = match.start("quoted" if match["quote"] else "bare")
            yield start, start + len(value)
            continue
        is_masked = value.startswith(MASK[:-1])
        is_inside_word = re.match(r"[A-Za-z_]", text[match.end() : match.end() + 1])
        if not (is_masked or is_inside_word or _is_in_own_id(match)):
            yield from _in_sentence(match)


def _names_in(text: str) -> Iterator[re.Match[str]]:
    """Match each name of a secret, with the value that may follow it."""
    lowered = text.replace("İ", "i").lower()  # the one letter whose lower case is two
    starts = []
    for name in NAMES:
        start = -1
        while (start := lowered.find(name, start + 1)) >= 0:  # thirty times as fast as the pattern
            starts.append(start)
    if starts:
        pattern = re.compile(_NAMED_VALUE)
        yield from filter(None, (pattern.match(text, start) for start in starts))


def _is_in_own_id(name: re.Match[str]) -> bool:
    """Tell whether chance has put a name such as "pw" into one of Onward's ids."""
    start = max(name.start() - NEARBY, 0)
    nearby = name.string[start : name.end() + NEARBY]
    ids = re.finditer(_OWN_IDS, nearby)
    return any(id.start() <= name.start() - start < id.end() for id in ids)


def _in_sentence(name: re.Match[str]) -> Iterator[Span]:
    """Find the value in "the password for staging is …" or "use … as the token"."""
    text = name.string
    is_chosen = name["name"].lower().startswith(PASSWORDS) and name["name"] != "PASS"
    before = re.split(r"\n|[.。] ", text[max(name.start() - 70, 0) : name.start()])[-1]
    after = re.split(
        r"\n(?!\s*\S+\s*$)|[.?]\s(?=[A-Z][a-z]+ )|。", text[name.end() : name.end() + NEARBY + 200]
    )[0]
    is_plain_key = name["name"].lower() == "key" and not re.search(SECRET_KEY, before)
    may_be_secret_key = is_plain_key and not re.search(PLAIN_KEY, before)
    if is_chosen and (span := _plainly_stated(name["name"].lower(), before, after)):
        yield name.end() + span[0], name.end() + span[1]
    for later in re.finditer(_WORD, after):
        word = later[0].lstrip(":=*").rstrip(".:?*")
        start = later.start() + later[0].index(word)
        if start >= NEARBY:
            break
        is_led = bool(re.search(_LEAD, after[max(start - 14, 0) : start]))
        is_next = after[:start].strip(" :=\"'`") in ("", "is")  # not "the key commit is"
        is_issued = may_be_secret_key and is_next and bool(re.fullmatch(ISSUED_KEY, word))
        if _looks_secret(word, is_chosen, is_led and (is_issued or not is_plain_key)):
            yield name.end() + start, name.end() + start + len(word)
    earlier = re.search(
        rf"(?<![\w@#])({_WORD})[\"'`]? (?:as|is|for) (?:the|your|my|our|a)\b[\w -]{{0,30}}$", before
    )
    if earlier and _looks_secret(earlier[1], is_chosen, not is_plain_key):
        start = name.start() - len(before) + earlier.start()
        yield start, start + len(earlier[1])


def _plainly_stated(name: str, before: str, after: str) -> Span | None:
    """Find a value of plain words or digits in `after`, where the sentence leaves no doubt."""
    link = (
        r"(?:(?: (?:for|of|on|to) [\w -]{1,40}?)? (?:is|was)(?: now| still)? |[:：] ?|[是为為はを])"
    )
    may_be_digits = name in ("pin", "passcode", "暗証番号", "密码", "密碼")
    if may_be_digits and (match := re.match(rf"(?a){link}(\d{{4,12}})(?![\d位桁]| \w+s\b)", after)):
        return match.span(1)
    if name.startswith(_WAYS_IN) or name == "pass":
        return None
    if match := re.match(rf'{link}["“「]([a-z][a-z -]{{7,100}})["”」]', after):
        return match.span(1)
    if name == "passphrase" and (match := re.match(r": ((?:[a-z]{3,12} ?){4,8})$", after)):
        return match.span(1)
    if re.search(r"(?i)(?:\bwith|\buser(?:name)? \S+(?: and)?) $", before):
        link += "| "  # in "user admin and password …", a space is enough
    match = re.match(rf"(?:{link})([a-z]{{10,40}})\b(?![-_(])", after)
    return match.span(1) if match and not re.match(ENDINGS, match[1]) else None


def _looks_secret(word: str, is_chosen: bool, is_led: bool) -> bool:
    """Judge a word that stands near a name.

    `is_chosen` says that the name is of what a person chooses, such as a password. `is_led` says
    that the sentence points to the word, which then needs less to look like a secret.
    """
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
    """Tell chance from words: it changes more often between capitals, small letters and digits."""
    if re.fullmatch(r"(?=.*\d.*[A-Z])[A-Z\d]{16,}|[0-9a-f-]{32,}", word) and len(set(word)) > 4:
        return True  # base 32, or hexadecimal
    runs = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", word)
    longest_mean_run = 3.1 if len(word) < 24 else 3.5
    return (
        len(runs) > 4
        and sum(map(len, runs)) < longest_mean_run * len(runs)
        and bool(re.search(r"[A-Za-z]\d+[A-Za-z]|(?:[a-z][A-Z]{2}.*){2}", word))
    )


def _bare_value(word: str) -> str:
    """Cut off the punctuation, the next parameter or the tag that follows a value."""
    return re.split(r"[;&]\w[\w ]{0,30}=|;\w+$|[^ -~]|</", word)[0].rstrip(".,;)}")


class _NamedValue(NamedTuple):
    """A value that directly follows the name of a secret, as in `DB_PASSWORD="…"`."""

    before: str  # what precedes the name: `DB_`
    name: str  # in lower case
    is_shouted: bool  # whether the name was in capitals
    link: str  # `=`
    value: str
    is_quoted: bool
    ends_line: bool

    @property
    def is_password(self) -> bool:
        return self.name.startswith(PASSWORDS) and not self.name.startswith(_WAYS_IN)

    @property
    def has_digit(self) -> bool:
        return any(map(str.isdigit, self.value))

    @property
    def is_generated(self) -> bool:
        """Tell whether a machine seems to have made the value."""
        if len(self.value) < 16 or self.value.isdigit() or " " in self.value:
            return False
        return self.has_digit or _is_random(self.value)

    @property
    def is_option(self) -> bool:
        """Tell whether the name ends a flag, a URL's parameter or a Java property."""
        return bool(re.search(r"(?:(?:^|\s)-[\w-]*|[?&;]\w*|-D[\w.]*)$", self.before))

    @property
    def is_assigned(self) -> bool:
        """Tell whether it stands as in a shell, a URL or XML, where a bare word is no variable."""
        if self.link == "=":
            return self.is_shouted or self.is_option or self.before.endswith(".")
        return self.link.endswith(">") and self.link != "=>" and "<" in self.before


def _is_secret(match: re.Match[str], value: str) -> bool:
    """Judge the value that directly follows a name."""
    is_quoted, is_shouted = bool(match["quote"]), match["name"].isupper()
    if _is_no_value(value, is_quoted):
        return False
    if match["tail"] and not _is_variant(match["tail"], is_shouted, value):
        return False
    if not (is_quoted or value.isdigit()) and re.match(TERMS, value):
        return False
    end = match.end("link") + len(value)
    named = _NamedValue(
        before=match.string[max(match.start() - 30, 0) : match.start()],
        name=match["name"].lower(),
        is_shouted=is_shouted,
        link=match["link"],
        value=value,
        is_quoted=is_quoted,
        ends_line=match.string[end : end + 1] in ("", "\n"),
    )
    if named.name == "key" and not re.search(SECRET_KEY, named.before):
        return _is_secret_plain_key(named)
    if not named.link.strip():
        return _is_secret_after_space(named)
    return _is_secret_password(named) if named.is_password else _is_secret_token(named)


def _is_secret_plain_key(key: _NamedValue) -> bool:
    """Judge a mere "key": a cache key is no secret, but `MAPS_KEY=…` and `"key": "…"` may be."""
    is_in_data = key.before.endswith(('"', "?", "&")) and key.value.isalnum()
    is_issued = bool(re.fullmatch(ISSUED_KEY, key.value)) and not re.search(PLAIN_KEY, key.before)
    is_variable = key.before.endswith("_") and key.is_shouted
    return key.is_generated and (is_in_data or is_issued or is_variable)


def _is_secret_after_space(named: _NamedValue) -> bool:
    """Judge `--token …` or `ENV DB_PASSWORD …`, which prose resembles."""
    if named.is_option:
        return True
    is_setting = named.is_password and (named.is_shouted or named.name == "pass")
    is_literal = named.is_quoted or (named.has_digit and not named.value[0].isdigit())
    return (is_setting or named.before.endswith("_")) and is_literal


def _is_secret_token(token: _NamedValue) -> bool:
    if token.is_generated:
        return True
    if len(token.value) < 8 or token.value.isdigit():
        return False
    if token.is_assigned or (token.is_quoted and token.name in ("key", "secret")):
        return True
    return token.has_digit and (token.value.isalnum() or token.name == "secret")


def _is_secret_password(password: _NamedValue) -> bool:
    value = password.value
    if password.name == "pass":
        is_measure = value[0].isdigit() and not password.is_shouted  # "pass: 120ms"
        is_test_result = password.is_shouted and ":" in password.link  # "PASS: test_login2"
        if is_measure or (is_test_result and not password.before.endswith("_")):
            return False
    has_sign = any(sign in value for sign in "!@#%^*+")
    if password.is_assigned or password.is_quoted or password.has_digit or has_sign:
        return True
    # Plain words count only as the whole value of a line in a settings file.
    return (
        password.ends_line
        and password.name != "pass"
        and bool(re.fullmatch(r"[a-z]+|\w+(?:-\w+){2,}", value))
        and (password.link.strip() == ":" or "-" in value)
    )


def _is_variant(tail: str, is_shouted: bool, value: str) -> bool:
    """Tell `DB_PASSWORD_PROD`, which holds a password, from `PASSWORD_HASHER` or `token_count`."""
    last = tail.rpartition("_")[2].lower()
    if last in _VARIANTS or last.isdigit():
        return True
    return is_shouted and last != "id" and _is_random(value)


def _is_no_value(value: str, quoted: bool) -> bool:
    """Tell whether it is a placeholder, a path, a fraction or a piece of code."""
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
