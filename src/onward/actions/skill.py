"""Pack the skill as a ZIP file, for upload to Claude apps."""

import io
import os
import zipfile

from onward.base import fs
from onward.errors import OnwardError
from onward.install import shipped_files
from onward.workspace.workspace import Reply, Workspace


def skill(workspace: Workspace, target: str) -> Reply:
    path = os.path.join(workspace.folder, target)
    if os.path.exists(path) and os.path.getsize(path) and not zipfile.is_zipfile(path):
        raise OnwardError(f"{target} exists and is not a ZIP file: give another name")
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file:
        for name, text in shipped_files.skill_files().items():
            file.writestr(f"onward/{name}", text)  # they want one folder, named like the skill
    fs.replace_file(path, archive.getvalue())
    return Reply(f"Wrote {target}. In Claude, upload it under Customize > Skills.", {"path": path})
