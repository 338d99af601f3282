"""What Slurm, Ray and Kaggle print about a job, in a transcript or when Onward asks them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from onward.base.job_states import CANCELLED, DIED, ENDED, FAILED, OVER, QUEUED, RUNNING, UNKNOWN

SLURM, RAY, KAGGLE, SUBMISSION = "slurm", "ray", "kaggle", "submission"
# A handle is a kind and an id, as in slurm:7100042. No id can pass for an option.
IDS = {
    SLURM: r"[0-9]{1,12}",
    RAY: r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}",
    KAGGLE: r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}/[A-Za-z0-9][A-Za-z0-9_.-]{0,99}",
}
GONE = "no longer in the queue"  # the detail of a job that has ended, though nobody knows how
MOST_JOBS = 300  # of one output

# Slurm's name for a state, its short form in `squeue`, and what it comes to.
_SLURM_STATES = (
    ("PENDING", "PD", QUEUED, ""),
    ("CONFIGURING", "CF", QUEUED, ""),
    ("REQUEUED", "RQ", QUEUED, ""),
    ("REQUEUE_HOLD", "RH", QUEUED, "held"),
    ("SUSPENDED", "S", QUEUED, "suspended"),
    ("RUNNING", "R", RUNNING, ""),
    ("COMPLETING", "CG", RUNNING, ""),
    ("COMPLETED", "CD", ENDED, ""),
    ("FAILED", "F", FAILED, ""),
    ("OUT_OF_MEMORY", "OOM", FAILED, "out of memory"),
    ("TIMEOUT", "TO", FAILED, "time limit"),
    ("DEADLINE", "DL", FAILED, "deadline"),
    ("CANCELLED", "CA", CANCELLED, ""),
    ("PREEMPTED", "PR", UNKNOWN, "preempted"),  # it may yet be put back in the queue
    ("NODE_FAIL", "NF", DIED, "node failure"),
    ("BOOT_FAIL", "BF", DIED, "boot failure"),
)
# An array is in the first of these states that any of its tasks has.
_PRECEDENCE = (RUNNING, QUEUED, UNKNOWN, FAILED, DIED, CANCELLED, ENDED)
_STATES = {
    "pending": QUEUED, "queued": QUEUED, "running": RUNNING, "cancel_requested": RUNNING,
    "succeeded": ENDED, "complete": ENDED, "failed": FAILED, "error": FAILED,
    "stopped": CANCELLED, "was stopped": CANCELLED, "cancel_acknowledged": CANCELLED,
    "cancelacknowledged": CANCELLED, "cancelrequested": RUNNING,
}  # fmt: skip
# A launcher may print its own words first. After a quotation mark, the answer is only cited.
_LEAD = r"""(?m)^[^'"`\n]{0,200}?"""
_LAUNCHES = {
    SLURM: rf"{_LEAD}Submitted batch job ({IDS[SLURM]})(?: on cluster \S+)? *$",
    RAY: rf"{_LEAD}Job '({IDS[RAY]})' submitted successfully",
    KAGGLE: rf"{_LEAD}Kernel version (?:\d+ )?successfully pushed\."
    rf"(?:.*https?://[^/\s]+/(?:code/)?({IDS[KAGGLE]}))?",
}
_REPORTS = (
    (RAY, rf"{_LEAD}Job '({IDS[RAY]})' (succeeded|failed|was stopped)"),
    (RAY, rf"{_LEAD}Status for job '({IDS[RAY]})': (\w+)"),
    (RAY, rf"submission_id='({IDS[RAY]})',.{{0,300}}?status=<JobStatus\.(\w+)"),
    (KAGGLE, rf'(?m)^({IDS[KAGGLE]}) has status "(?:KernelWorkerStatus\.)?(\w+)"'),
    (SUBMISSION, r"(?m)^ *(\d+)[, ].*SubmissionStatus\.(\w+)"),
)


class Sign(NamedTuple):
    """One piece of news of a job."""

    handle: str = ""  # its id is empty if none is known, and * for all of the user's jobs
    state: str = ""
    detail: str = ""  # such as "out of memory"
    host: str = ""  # which `ssh` went to
    launch: str = ""  # the command, if this is the job's launch


def can_be_asked(handle: str) -> bool:
    kind, _, id = handle.partition(":")
    return kind in IDS and bool(re.fullmatch(IDS[kind], id))


def launched(output: str) -> list[str]:
    """Return the handle of each job that a scheduler says it has accepted."""
    handles = []
    if "Submitted batch" in output or "successfully" in output:
        for kind, pattern in _LAUNCHES.items():
            handles += [f"{kind}:{id}" for id in re.findall(pattern, output)]
    return list(dict.fromkeys(handles))[:MOST_JOBS]


def submission_refs(output: str) -> list[str]:
    """Return the ref of each submission that Kaggle says it has taken. Older clients tell none."""
    return re.findall(r"(?m)^Submission ref: (\d+)", output)


def reports(output: str) -> Iterator[Sign]:
    """Yield the states that Ray and Kaggle tell."""
    if "ob '" in output or "Status." in output or "has status" in output:
        for kind, pattern in _REPORTS:
            for id, word in re.findall(pattern, output)[:MOST_JOBS]:
                if word.lower() in _STATES:
                    yield Sign(f"{kind}:{id}", _STATES[word.lower()])


def slurm_reports(output: str, asked_for: str = "", *, is_filtered: bool = False) -> list[Sign]:
    """Return each job's state from `squeue`, `sacct` or `scontrol show job`.

    If just one job was `asked_for`, a state that stands alone is that job's. A filtered
    output may lack some of an array's tasks, and so cannot show that the array is over.
    """
    by_job: dict[str, list[Sign]] = {}
    for label, words in _slurm_rows(output, asked_for):
        id, is_task, _ = label.replace("+", "_").partition("_")
        found = _slurm_state(words)
        if found and not (is_filtered and is_task and found[0] in OVER):
            by_job.setdefault(id, []).append(Sign(f"{SLURM}:{id}", *found))
    signs = (
        min(tasks, key=lambda sign: _PRECEDENCE.index(sign.state)) for tasks in by_job.values()
    )
    return list(signs)


def _slurm_rows(output: str, asked_for: str) -> Iterator[tuple[str, list[str]]]:
    """Yield a job's id and the words among which its state is. Steps such as 7.batch have none."""
    for record in re.split(r"(?m)^JobId=", output)[1:]:
        fields = dict(re.findall(r"\b(ArrayJobId|JobState)=(\w+)", record))
        array = fields.get("ArrayJobId")
        yield f"{array}_" if array else record.partition(" ")[0], [fields.get("JobState", "")]
    for line in output.split("\n"):
        first, *words = line.replace("|", " ").split() or [""]
        if re.fullmatch(rf"{IDS[SLURM]}(?:[_+][^\s.]+)?", first):
            yield first, words
        elif asked_for and not words:
            yield asked_for, [first]


def _slurm_state(words: list[str]) -> tuple[str, str] | None:
    """Find the last full name of a state, or else a short one. `sacct` cuts a long one with +."""
    short_words = [word for word in words if len(word) <= 3]
    for word in reversed([*short_words, *(word for word in words if word not in short_words)]):
        for name, short, state, detail in _SLURM_STATES:
            is_cut = word.endswith("+") and len(word) > 5 and name.startswith(word[:-1])
            if is_cut or word in (name, short):
                return state, detail
    return None
