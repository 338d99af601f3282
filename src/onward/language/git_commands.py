"""Whether a shell command runs git in a way that may destroy uncommitted work."""

import re

# Anything else may, since it may be an alias.
HARMLESS = frozenset(
    """add blame branch cat-file check-ignore clone commit config describe diff diff-tree fetch
    for-each-ref grep help init log ls-files ls-remote ls-tree merge-base push reflog remote
    rev-list rev-parse shortlog show show-ref status symbolic-ref tag version""".split()
)
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"'])+"""
_CALL = rf"""(?i)(?<![\w.-])git(?:\.exe)?["']?(?:\s+(?:-c\s+{_VALUE}|-{_VALUE}))*+\s+(\S[\w-]*)"""


def may_destroy(command: str) -> bool:
    return not HARMLESS.issuperset(re.findall(_CALL, command))
