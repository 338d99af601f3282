"""The files that Onward ships for hosts: the skill, and the plugins of OpenCode and Letta."""

import re
from pathlib import Path

from onward.model import derived_id

PACKAGE = Path(__file__).resolve().parents[1]
SKILL = PACKAGE / "skill"
_SEAL = r"\n(?:<!--|//) installed by onward, checksum (\w+)(?: -->)?\s*\Z"


def skill_files() -> dict[str, str]:
    """Return the text of each of the skill's files, by its path in the skill's folder."""
    paths = [SKILL / "SKILL.md", *sorted(SKILL.glob("references/*.md"))]
    return {path.relative_to(SKILL).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def plugin(name: str) -> str:
    return (PACKAGE / "install" / name).read_text(encoding="utf-8")


def sealed(text: str, name: str) -> str:
    """Append a checksum, by which any release on any machine can tell if the file was edited."""
    mark = f"installed by onward, checksum {derived_id(text)}"
    return f"{text}\n// {mark}\n" if name.endswith(".js") else f"{text}\n<!-- {mark} -->\n"


def is_untouched(text: str) -> bool:
    """Tell whether an installed file still matches its checksum."""
    text = text.replace("\r\n", "\n")  # git may convert line ends
    seal = re.search(_SEAL, text)
    return seal is not None and derived_id(text[: seal.start()]) == seal[1]
