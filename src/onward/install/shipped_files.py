"""The files that Onward ships for hosts: the skill, and the JavaScript plugins."""

import json
import re
from pathlib import Path

from onward.model import derived_id

PACKAGE = Path(__file__).resolve().parents[1]
SKILL = PACKAGE / "skill"
PLUGINS = PACKAGE / "install" / "plugins"
_FOLDER = "const FOLDER = "
_SEAL = r"\n(?:<!--|//) installed by onward, checksum (\w+)(?: -->)?\s*\Z"


def skill_files() -> dict[str, str]:
    """Return the text of each of the skill's files, by its path in the skill's folder."""
    paths = [SKILL / "SKILL.md", *sorted(SKILL.glob("references/*.md"))]
    return {path.relative_to(SKILL).as_posix(): path.read_text(encoding="utf-8") for path in paths}


def plugin(name: str, folder: str) -> str:
    """Return a plugin, below the code that all share. It looks for `onward` in `folder` too."""
    shared, own = ((PLUGINS / file).read_text(encoding="utf-8") for file in ("call.js", name))
    return shared.replace(f'{_FOLDER}""', _FOLDER + json.dumps(folder)) + own


def folder_in_plugin(text: str) -> str:
    found = re.search(rf'{_FOLDER}(".*")', text)
    return str(json.loads(found[1])) if found else ""


def sealed(text: str, name: str) -> str:
    """Append a checksum, by which any release on any machine can tell if the file was edited."""
    mark = f"installed by onward, checksum {derived_id(text)}"
    return f"{text}\n// {mark}\n" if name.endswith(".js") else f"{text}\n<!-- {mark} -->\n"


def is_untouched(text: str) -> bool:
    """Tell whether an installed file still matches its checksum."""
    text = text.replace("\r\n", "\n")  # git may convert line ends
    seal = re.search(_SEAL, text)
    return seal is not None and derived_id(text[: seal.start()]) == seal[1]
