"""A client's stand-in, which answers as the real one once did; and the recorder of those answers.

    recorded.py replay FILE PROGRAM ARGUMENT...
    recorded.py record FILE PATH_OF_PROGRAM ARGUMENT...

FILE maps each command to its exit status and its output, in which {root} is the project's folder.
"""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path


def install(project, programs, *arguments):
    """Put a script of each name on the project's PATH, which runs Python with these arguments."""
    (folder := project.home / "bin").mkdir(exist_ok=True)
    for program in map(Path, programs):
        command = shlex.join([sys.executable, *map(str, arguments), str(program)])
        (folder / program.name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / program.name).chmod(0o755)
    project.environment["PATH"] = f"{folder}{os.pathsep}{project.environment['PATH']}"


def main(mode, file, program, *arguments):
    answers, root = json.loads(Path(file).read_text()), os.getcwd()
    command = shlex.join([os.path.basename(program), *arguments])
    if mode == "record":
        done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
        output = (done.stdout + done.stderr).replace(root, "{root}")
        answers[command] = [done.returncode, output.replace(os.uname().nodename, "node1")]
        Path(file).write_text(json.dumps(answers, indent=1) + "\n")
    status, output = answers.get(command, [99, f"error: no answer to {command} was recorded\n"])
    print(output.replace("{root}", root), end="")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
