"""Take secrets and control characters out of text before it is stored or shown.

A pattern is compiled and run only if one of its keywords occurs, since compiling them all costs
more than a whole command. Every repeat is bounded or possessive, so time is linear in the text.
"""

import re
from collections.abc import Callable, Iterator, Sequence

Scrub = Callable[[str], str]

MASK = "[redacted]"
_TOKEN = r"[A-Za-z0-9_-]"
_START = r"(?<![A-Za-z0-9_-])"
_QUOTED_OR_BARE = r"""(?:"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`]++)"""

# Keywords (lower case), and a pattern whose last group, or else whole match, is the secret.
SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
                       r"(?=(?:\s|\\n|[\w-]{1,20}: .{1,80}?\n){0,9}[\w+/]{20})"
                       r"(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?"),
    (("://",), r"://[^\s/:@]{0,100}+:([^\s/]{1,200})@"),
    (("://",), r"://[\w.-]{1,100}+:(?!\d+/)([^\s@\[]{1,100})@"),
    (("://",), r"://([A-Za-z0-9_-]{20,200}+)@"),
    (("sk-",), rf"{_START}sk-(?=[A-Za-z_-]{{0,60}}\d|[a-z_-]{{0,60}}[A-Z]){_TOKEN}{{20,}}+"),
    (("k_live_", "k_test_", "whsec_"),
     rf"{_START}(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{{16,}}+"),
    (("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
     rf"{_START}(?:gh[pousr]|github_pat)_\w{{20,}}+"),
    (("glpat-", "gldt-", "glrt-", "pypi-ag", "xai-", "pplx-", "tvly-", "gocspx-", "figd_"),
     rf"{_START}(?:gl(?:pat|dt|rt)-|pypi-Ag|xai-|pplx-|tvly-|GOCSPX-|figd_){_TOKEN}{{20,}}+"),
    (("hf_", "npm_", "gsk_", "r8_", "dop_v1_", "shpat_", "kgat_", "lin_api_", "ntn_", "sbp_"),
     rf"{_START}(?:hf|npm|gsk|r8|dop_v1|shpat|KGAT|lin_api|ntn|sbp)_[A-Za-z0-9]{{28,}}+"),
    (("dckr_pat_", "wandb_v1_", "hvs.", "ya29.", "age-secret-key-", "lsv2_", "atatt"),
     rf"{_START}(?:dckr_pat_|wandb_v1_|hvs\.|ya29\.|AGE-SECRET-KEY-|lsv2_|ATATT)[\w.=-]{{20,}}+"),
    (("dapi",), rf"{_START}dapi[0-9a-f]{{32}}"),
    (("akia", "asia"), rf"{_START}A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"),
    (("aiza",), rf"{_START}AIza{_TOKEN}{{30,}}+"),
    (("xox", "xapp-"), rf"{_START}(?:xox[abeprs]|xapp)-{_TOKEN}{{10,}}+"),
    (("sg.",), rf"{_START}SG\.{_TOKEN}{{16,}}+\.{_TOKEN}{{16,}}+"),
    (("eyj",), rf"{_START}eyJ{_TOKEN}{{8,}}+\.{_TOKEN}{{8,}}+\.{_TOKEN}*+"),
    ((":aa",), rf"(?<!\d)\d{{8,10}}:AA{_TOKEN}{{30,}}+"),
    (("hooks.slack.com", "api/webhooks/"),
     r"(?:hooks\.slack\.com/services|api/webhooks)/([\w/-]{20,}+)"),
    (("authorization",),
     r"""(?i)authorization["']?: ?["']?(?:basic|bearer|token) ([\w.~+/=-]{6,}+)"""),
    (("bearer ",), r"(?i)\bbearer (?=[a-z._~+/=-]{0,60}\d)([\w.~+/=-]{16,}+)"),
    (("cookie:",), r"""(?i)\bcookie: ?([\w.-]{1,60}=[^\n"']{8,}+)"""),
    (("sig=", "signature="), r"(?i)[?&](?:sig|x-amz-signature|x-goog-signature)=([\w%+/=-]{16,}+)"),
    (("mysql", "mariadb"),
     rf"\b(?:mysql|mariadb)[^\n|;&]{{0,200}}? -p(?!\s|\d+:\d)({_QUOTED_OR_BARE})"),
    (("sshpass", "docker login", "redis-cli"),
     rf"\b(?:(?:sshpass|docker login)[^\n|;&]{{0,200}}? -p|redis-cli[^\n|;&]{{0,200}}? -a)"
     rf" ?({_QUOTED_OR_BARE})"),
    (("curl",), r"""\bcurl[^\n|;&]{0,200}? (?:-u|--user) ?["']?[^\s:]{1,100}+:([^\s"']++)"""),
    (("wandb login",), r"wandb login (?:--relogin )?([0-9a-f]{40})"),
)  # fmt: skip

NAMES = "passw passphrase _pass -pass pwd secret token key credential 密码 パスワード".split()
STEMS = ("pass", *NAMES[4:])
_NAMED_VALUE = (
    r"(?ai)(?P<name>pass(?:word|wd|phrase)|(?<=[_-])(?:pass|pwd)|(?<=;)pwd|secret|token|key"
    r"|credentials?|密码|パスワード)(?=(?P<tail>(?:_[a-z0-9]{1,12}){0,2})"
    r"""(?P<link>[\\"'\]*]{0,3}(?:: \w{1,9})?[ \t]{0,30}(?::=|=>|=)[ \t]{0,3}"""
    r"""|[\\"'*]{0,2} ?[:：是]\*{0,2}[ \t]{0,30}|>| is:? | )"""
    r"""(?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,300}?)(?P=quote)|(?P<bare>[^\s"'`]{1,300}+)))"""
)
# Words that follow such a name in code and prose without being its value.
NOT_VALUES = frozenset(
    """none null true false string text required optional option options flag flags argument
    parameter value field with from when that should must instead""".split()
)
_SECRET_KEY = (
    r"(?i)(?:api|access|secret|private|account|auth|signing|master|kaggle|licen[cs]e|encryption)"
    r"[_ -]?$"
)
_CONTROL = (
    r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def scrub(text: str, literals: Sequence[str] = ()) -> str:
    """The text as it may be stored and shown. `literals` are the config's private strings."""
    text = printable(text)
    for literal in literals:
        text = text.replace(literal, MASK)
    lowered = text.lower()
    if "<private>" in lowered:
        text = re.sub(r"(?is)(?<!`)<private>(?! tags?\b).*?(?:</private>|\Z)", "", text)
    for keywords, pattern in SHAPES:
        for keyword in keywords:
            if keyword in lowered:
                text = re.sub(pattern, _mask, text)
                break
    return _mask_named_values(text) if any(name in lowered for name in NAMES) else text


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


def _mask_named_values(text: str) -> str:
    """Values given to a name such as `DB_PASSWORD`, `--token` or `"api_key"`."""
    parts: list[str] = []
    done = 0
    for found in _named_values(text):
        start = found.start("quoted" if found["quote"] else "bare")
        value = found["quoted"] or _bare_value(found["bare"])
        if start >= done and _is_secret(found, value):
            parts += text[done:start], MASK
            done = start + len(value)
    return "".join(parts) + text[done:]


def _named_values(text: str) -> Iterator[re.Match[str]]:
    """`find` gets to each name thirty times as fast as the pattern does."""
    lowered, starts = text.replace("İ", "i").lower(), []  # the one letter whose lower case is two
    for stem in STEMS:
        at = -1
        while (at := lowered.find(stem, at + 1)) >= 0:
            starts.append(at)
    pattern = re.compile(_NAMED_VALUE)
    return filter(None, (pattern.match(text, at) for at in sorted(starts)))


def _bare_value(word: str) -> str:
    """The word without the punctuation, the next parameter or the tag that follows it."""
    return re.split(r"[;&]\w+=|[，。]|</", word)[0].rstrip(".,;)}")


def _is_secret(found: re.Match[str], value: str) -> bool:
    name, link, quoted = found["name"].lower(), found["link"], bool(found["quote"])
    before = found.string[max(found.start() - 30, 0) : found.start()]
    has_digit = any(map(str.isdigit, value))
    random = len(value) >= 16 and has_digit and not value.isdigit() and " " not in value
    shouted = found["name"].isupper()
    if _is_no_value(value, quoted) or (found["tail"] and not _is_variant(found["tail"], shouted)):
        return False
    if name == "key" and not re.search(_SECRET_KEY, before):
        # A cache key or a primary key is no secret; `MAPS_KEY=…` and `"key": "…"` may be.
        in_data = before.endswith(('"', "?", "&")) and value.isalnum()
        return random and (in_data or (before.endswith("_") and shouted))
    if link == " ":
        return bool(re.search(r"(?:^|\s)--[\w-]*$", before)) or (random and value.isalnum())
    # As in a shell, an .env file, a URL or XML, where a bare word cannot be a variable of the code.
    is_option = re.search(r"(?:--[\w-]*|[?&;]\w*)$", before)
    assigned = (link == "=" and bool(shouted or is_option)) or (link == ">" and before[-1:] == "<")
    if name in ("token", "key", "secret", "credential", "credentials"):
        literal = assigned or (quoted and name in ("key", "secret"))
        is_long = len(value) >= 8 and not value.isdigit()
        return random or (is_long and (literal or (has_digit and value.isalnum())))
    ends_line = found.string[found.end("link") + len(value) :][:1] in ("", "\n")
    in_yaml = link.strip() == ":" and ends_line and value.islower() and value.isalpha()
    return assigned or quoted or has_digit or in_yaml or any(sign in value for sign in "!@#%^*+")


def _is_variant(tail: str, shouted: bool) -> bool:
    """`DB_PASSWORD_PROD` holds a password; `PASSWORD_FILE` and `token_count` do not."""
    last = tail.rpartition("_")[2].lower()
    about = ("file", "path", "name", "url", "id", "length", "limit", "ttl", "type", "header", "env")
    return last == "base" or last.isdigit() or (shouted and last not in about)


def _is_no_value(value: str, quoted: bool) -> bool:
    """A placeholder, a path, a fraction or a piece of code."""
    if len(value) < 4 or value.lower() in NOT_VALUES or value.startswith((*"$<{%*-~=", MASK[:-1])):
        return True
    path_or_fraction = r"[\w./-]*/[\w-]+\.[a-z]{1,4}(?::[\d-]+)?$|\.?/[a-z_./-]+$|\d+\.\d+$"
    code = r"[A-Za-z_][\w.]*[(\[]|[A-Za-z_]+(?:\.[A-Za-z_]\w*)+$|[A-Z]+_[A-Z_]+$"
    return bool(re.match(path_or_fraction, value) or (not quoted and re.match(code, value)))
