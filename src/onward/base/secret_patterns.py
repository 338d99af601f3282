"""What secrets look like: by their own shape, by the command that takes them, or by a name.

Every repeat is bounded or possessive, so that time is linear in the text.
"""

_TOKEN = r"[A-Za-z0-9_-]"
_START = r"(?<![A-Za-z0-9_-])"
_VALUE = r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`-][^\s"'`]*+)"""
_SAME_COMMAND = r"[^\n|;&]{0,200}?"


def _flag(programs: str, flags: str, gap: str = "[ =]?") -> tuple[tuple[str, ...], str]:
    """Make the shape for programs that take a password after a flag that does not say so."""
    return tuple(programs.split("|")), rf"\b(?:{programs}){_SAME_COMMAND} (?:{flags}){gap}{_VALUE}"


# Keywords (lower case), and a pattern whose last group, or else whole match, is the secret.
SHAPES: tuple[tuple[tuple[str, ...], str], ...] = (
    (("private key",), r"(?s)-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
                       r"(?=(?:\s|\\n|[\w-]{1,20}: .{1,80}?\n){0,9}[\w+/]{20})"
                       r"(?:[^-]++|-(?!----))*+(?:-----END [A-Z ]{0,40}-----)?"),
    (("://",), r"://[^\s/:@]{0,100}+:(?!\d+\?)([^\s/]{1,200})@"),
    (("://",), r"://[\w.-]{1,100}+:(?!\d+[/?])([^\s@\[]{1,100})@"),
    (("://",), r"://([A-Za-z0-9_-]{20,200}+)@"),
    (("sk-",), rf"{_START}sk-(?={_TOKEN}{{0,60}}?(?:[A-Z]|\d[a-z]{{1,4}}\d)){_TOKEN}{{20,}}+"),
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
     r"""(?i)authorization["']?[:,=] ?["']?(?:(?:basic|bearer|token|bot|apikey) """
     r"""|(?=[a-z]{0,40}\d))([\w.~+/=-]{6,}+)"""),
    (("bearer ",), r"(?i)\bbearer (?=[a-z._~+/=-]{0,60}\d)([\w.~+/=-]{16,}+)"),
    (("cookie:",), r"""(?i)\bcookie: ?([\w.-]{1,60}=[^\n"']{8,}+)"""),
    (("sig=", "signature=", "appid="),
     r"(?i)[?&](?:sig|x-amz-signature|x-goog-signature|appid)=([\w%+/=-]{16,}+)"),
    (("pmak-", "nrak-", "pul-", "dp.pt.", "dp.st.", "glsa_", "sntry", "pscale_", "rubygems_"),
     rf"{_START}(?:PMAK-|NRAK-|pul-|dp\.[ps]t\.|glsa_|sntry[su]_|pscale_|rubygems_)[\w.=+/-]{{24,}}+"),
    (("key-", "-us", "shp", "sq0", "pat-", "dor_", "doo_"),
     rf"{_START}(?:key-[0-9a-f]{{32}}|[0-9a-f]{{32}}-us\d\d?|shp(?:ss|ca|pa)_\w{{32}}"
     rf"|sq0(?:atp|csp)-{_TOKEN}{{20,}}+|pat-[a-z]{{2}}\d-[0-9a-f-]{{36}}|do[or]_v1_\w{{40,}}+)"),
    (("sk",), rf"{_START}SK[0-9a-f]{{32}}\b"),
    (("_pat",), r"""(?i)[a-z]_pat["']? ?[:=] ?["']?(?=[a-z_-]{0,60}\d)([\w-]{16,}+)"""),
    (("wandb",), r"(?i)wandb(?:[ .]login|_api)\b[^\n;&|]{0,80}?\b([0-9a-f]{40})\b"),
    (("sentry.io",), r"://([0-9a-f]{32})@"),
    # Commands.
    _flag("mysql|mariadb", r"-p(?!\d+:\d)", gap=""),
    _flag("7z|7za|unrar|rar ", "-h?p", gap=""),
    _flag("sshpass|mongo|cqlsh|docker login|podman login|registry login|az login|oc login|cf login"
          "|skopeo|twine|security |xfreerdp|rdesktop|nuget|dotnet dev-certs|jira|influx"
          "|cypher-shell", "-p"),
    _flag("xfreerdp", "/p:", gap=""),
    _flag("keyvault secret|--type securestring", "--value"),
    _flag("sqlcmd|bcp |osql|zip |unzip|ipmitool|mosquitto_|ssh-keygen|isql", "-P"),
    _flag("redis-cli|valkey-cli", "-a"),
    _flag("ldapsearch|ldapmodify|ldapadd|ldappasswd|ldapwhoami|ldapdelete|security ", "-w", " "),
    _flag("ssh-keygen", "-N", " "),
    _flag("openssl|nuget", "-k|-hmac", " "),
    _flag("snmp", "-[cAX]", " "),
    _flag("gh secret", "--body|-b"),
    (("pass:",), rf"-pass\w{{0,4}} [\"']?pass:{_VALUE}"),
    (("curl", "wget", "http ", "lftp", "etcdctl", "smbclient", "skopeo"),
     rf"\b(?:curl|wget|http|lftp|etcdctl|smbclient|skopeo){_SAME_COMMAND}"
     r""" (?:-[uaU]|--(?:proxy-)?user|--auth|--[a-z-]{0,5}creds)[ =]?["']?"""
     r"""[^\s:,%]{0,100}+[:,%]([^\s"']++)"""),
    (("curl",), r"""\bcurl[^\n|;&]{0,200}? -u ["']?([\w-]{20,}+):["' ]"""),
    (("sqlplus", "expdp", "impdp"),
     r"\b(?:sqlplus|expdp|impdp) (?:-\w+ )?\w{1,40}/([^\s@]{3,100})"),
    (("htpasswd",), rf"\bhtpasswd -\w{{0,4}}b\w{{0,4}} (?:\S+ )?\w\S{{0,60}} {_VALUE}"),
    (("rabbitmqctl",), rf"\b(?:add_user|change_password|authenticate_user) \S{{1,60}} {_VALUE}"),
    (("net user", "http-basic."), rf"\b(?:net user|http-basic\.\w+) [\w.-]{{1,60}} (?!/){_VALUE}"),
    (("@tcp(",), r"\w:([^\s:@]{1,100}+)@tcp\("),
    (("q~",), rf"{_START}[\w~.-]{{3}}\dQ~[\w~.-]{{31,34}}"),
    (("wandb login", "vault login", "authtoken", "operator unseal"),
     r"(?:wandb login|vault login|authtoken|operator unseal) (?:--relogin )?([\w.+/=-]{20,}+)"),
    (("-stdin", "sudo -s", "passwd", "--with-token", "passphrase-fd", "kinit", "secret "),
     rf"\b(?:echo|printf)(?: -n| ['\"]?%s(?:\\n)?['\"]?)? {_VALUE} ?\| ?{_SAME_COMMAND}"
     r"(?:-stdin|sudo -S|passwd|--with-token|passphrase-fd|kinit|secret (?:set|create|put))"),
    (("identified ",),
     r"""(?i)\bidentified (?:with \w{1,40} )?by (?:(?-i:(?<=BY ))|(?=['"]|\S{1,60};))""" + _VALUE),
    (("machine ",), rf"\bmachine \S{{1,100}}\s{{1,9}}login \S{{1,100}}\s{{1,9}}password {_VALUE}"),
    ((":5432:",), r"(?m)^[\w.*-]{1,100}:5432:[\w*-]{1,64}:[\w*-]{1,64}:(\S++)"),
    (("jwt.",), r"""\bjwt\.(?:sign|verify|encode|decode)\(\w{1,40}, ?("[^"\n]++"|'[^'\n]++')"""),
    (("auth(", "auth=(", "credential(", "login(", "getconnection(", "pdo("),
     r"""(?i)(?:(?:auth=?|credentials?|login)\(|(?:getConnection|PDO)\([^,\n]{1,200}, ?)"""
     r"""["'][^"'\n]{1,100}["'], ?"""
     r"""("[^"\n]{3,200}"|'[^'\n]{3,200}')"""),
)  # fmt: skip

# The names of what a person chooses, and of what a machine makes. Lower case.
PASSWORDS = (
    "pass", "pwd", "pw", "pin", "psk", "cred", "login", "log in", "sign in", "account", "sudo ask",
    "密码", "密碼", "口令", "パスワード", "パスフレーズ", "暗証番号", "合言葉",
)  # fmt: skip
KEYS = (
    "secret", "token", "key", "auth", "2fa", "totp",
    "密钥", "密鑰", "秘钥", "金鑰", "令牌", "凭证", "トークン", "シークレット", "キー", "鍵",
)  # fmt: skip
NAME = (
    r"pass(?:word|wd|phrase|code)s?|(?<=[_.-])pass|(?:(?<=store)|(?<=key)|(?<=ssh)|(?<=require))pass"
    r"|(?<![a-z])(?:pass(?=[\"']? ?[:=])|pwd|pw|psk|cred(?:s|entials?)|(?-i:PIN)|login(?=[:=]| is)"
    r"|(?:log|sign) in(?= )|account(?=: \S+ /)|sudo asks)"
    r"|2fa|totp|secrets?|token|key|auth(?=[\"']? ?[:=])|(?<=master)auth|"
    + "|".join(name for name in (*PASSWORDS, *KEYS) if not name.isascii())
)
# Before "key", these tell a secret one from a primary key or a cache key.
SECRET_KEY = (
    r"(?i)(?:api|access|secret|private|account|auth|signing|master|kaggle|licen[cs]e|encryption"
    r"|app|admin|client|shared|subscription|service|session|deploy|webhook|hmac|jwt|role|write"
    r"|recovery|unseal|consumer|application)[_ -]?$"
)
# After neither those nor these, a key is secret if it looks like one that a service issued.
PLAIN_KEY = (
    r"(?i)(?:cache|primary|foreign|sort|partition|hash|idempotency|public|object|row|lookup|dedup"
    r"|unique|index|map|dict|host|gpg|pgp|lock|content|commit)[_ -]?$"
)
ISSUED_KEY = r"[0-9a-f]{32}|[0-9a-f]{40}"
PLACEHOLDER = r"[<{]|%(?:\w+%|[({]|[sd]$)"
FILE_PLACE = r"[\w./-]*\.[A-Za-z]{1,6}(?::|#L)\d+(?:[-:]L?\d+)?\)?$"  # credentials.ts:77
# Words that follow such a name in code and prose without being its value.
NOT_VALUES = frozenset(
    """none null true false string text required optional option options flag flags argument
    parameter value field with from when that should must instead""".split()
)
# Terms with a digit in them that are said of passwords and keys.
TERMS = (
    r"(?i)(?:base|sha|md|argon|pbkdf|aes|rsa|ed|ecdsa|[hre]s|utf|oauth|x|ipv|ec|k8s|s|v|py(?:thon)?"
    r"|p|pkcs|tls|ssl|http|hmac-sha|scram-sha|win|u?int|float|gpt|rfc|iso|log4j|auth|e2e|i18n|otp)"
    r"-?[\d.]*[a-z]{0,3}\d{0,3}(?:-\w+)?$|\d+(?:-?[a-z]+)$|#?\d+$"
)


# How the long words end that are said of a password: "incorrect", "encrypted", "case-sensitive".
ENDINGS = r".*(?:ed|ing|ly|ion|[ai]ble|ive|[ae]nt|ory|ary|ect|ure|ous|ate|al|ic|where|text|s|ld)$"
