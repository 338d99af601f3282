"""Show what differs between two experiments, and whether the second is really better."""

from onward.base.text import changed_lines, inline, listing
from onward.errors import OnwardError
from onward.experiments import (
    analysis,
    edit_row,
    noise,
    objective,
    scores,
    seeds,
    select_rows,
    wording,
)
from onward.experiments.saved_code import Code
from onward.experiments.seeds import Variant
from onward.model import Experiment, Json, Ledger
from onward.workspace.workspace import Reply, Workspace

MOST_LINES, MOST_BYTES = 60, 300_000


def experiment_diff(workspace: Workspace, *, first: str, second: str, metric: str = "") -> Reply:
    header, ledger, a = edit_row.located(workspace, first)
    b = select_rows.find(ledger, second, header.name)
    metric = _choose_metric(ledger, metric, a, b)
    lines = [f"A: {wording.describe(a, 200, metric)}", f"B: {wording.describe(b, 200, metric)}"]
    data: Json = {"metric": metric or None, "gain": None, "verdict": noise.UNKNOWN}
    if metric:
        direction = objective.direction(ledger, metric)
        compared = noise.compare(*_variants(ledger, metric, a, b), direction)
        data |= compared._asdict()
        lines.append(_verdict(compared, metric, direction))
    else:
        lines.append("Verdict: unknown, since they have no score in common.")

    params = _changed_params(a, b)
    for name, (old, new) in params.items():
        lines.append(f"- {inline(name)}: {inline(old or 'not set')} → {inline(new or 'not set')}")

    try:
        codes = Code(workspace, a, header.dir), Code(workspace, b, header.dir)
        paths, edits = _changed_code(workspace, *codes)
        lines += [f"Code: {inline(listing(paths, 10)) or 'the same'}", *edits[:MOST_LINES]]
        if len(edits) > MOST_LINES:
            lines.append("    … `onward restore N --to DIR` gives all of either.")
    except OnwardError:
        paths = None
        lines.append("Code: not on this machine.")
    return Reply("\n".join(lines), data | {"params": params, "files": paths})


def _choose_metric(ledger: Ledger, asked: str, *rows: Experiment) -> str:
    """Return the metric to compare by, which all the rows have; or an empty string."""
    shared = [
        name
        for name in ledger.metrics
        if all(scores.is_number(row.metrics.get(name, "")) for row in rows)
    ]
    if asked:
        shared = [name for name in shared if name.casefold() == asked.casefold()]
        if not shared:
            raise OnwardError(
                f"they do not both have {inline(asked, 40)}: see `onward experiment list`"
            )
    if asked or len(shared) == 1:
        return shared[0]
    goal, local = objective.of(ledger), objective.local(ledger)
    # While the objective is only assumed, a score with folds tells more.
    has_folds = all(scores.folds(row.metrics.get(local, "")) for row in rows)
    preferred = (local, goal.metric) if has_folds and not goal.is_set else (goal.metric, local)
    return next((name for name in preferred if name in shared), "")


def _variants(ledger: Ledger, metric: str, a: Experiment, b: Experiment) -> tuple[Variant, Variant]:
    """Return each run with its other seeds, unless the two are seeds of one change."""
    values = {row.id: number for row, number in analysis.scored(ledger, metric)}

    def alone(row: Experiment) -> Variant:
        return Variant(metric, [row], [values.get(row.id, scores.value(row.metrics[metric]) or 0)])

    of_row = {row.id: group for group in analysis.ranked(ledger, metric) for row in group.rows}
    if of_row.get(a.id) is of_row.get(b.id):
        return alone(a), alone(b)
    return of_row.get(a.id, alone(a)), of_row.get(b.id, alone(b))


def _verdict(compared: noise.Comparison, metric: str, direction: str) -> str:
    side = "ahead" if compared.gain >= 0 else "behind"
    verdict = wording.unproven(compared) or compared.verdict
    text = f"Verdict: {verdict}. B is {side} on {inline(metric, 40)} by {wording.gain(compared)}"
    if not direction:
        text += ", if higher is better"
    if compared.p is not None:
        return f"{text} (p = {compared.p:.2g})."
    if compared.split:
        return f"{text}. Score both on one split to compare them."
    if compared.basis:
        return f"{text}. The gain does not vary at all, so there is nothing to test it against."
    return f"{text}. To tell a gain from noise, log --folds, or two seeds of each."


def _changed_params(a: Experiment, b: Experiment) -> dict[str, list[str | None]]:
    """Return both values, as they were typed, of each setting that differs."""
    old, new = (seeds.settings(row, with_seed=True) for row in (a, b))
    typed = [{name.casefold(): text for name, text in row.params.items()} for row in (a, b)]
    changed = [name for name in old | new if old.get(name) != new.get(name)]
    return {name: [params.get(name) for params in typed] for name in changed}


def _changed_code(workspace: Workspace, a: Code, b: Code) -> tuple[list[str], list[str]]:
    """Return the files that differ, and the first of their changed lines."""
    paths: list[str] = []
    edits: list[str] = []
    for path in sorted(a.ids | b.ids):
        if a.ids.get(path) == b.ids.get(path):
            continue
        old, new = a.content(path) or b"", b.content(path) or b""
        if old == new:
            continue
        paths.append(path)
        is_short_text = b"\0" not in old + new and len(old + new) < MOST_BYTES
        if is_short_text and len(edits) <= MOST_LINES:
            texts = (workspace.sift(raw.decode(errors="replace")) for raw in (old, new))
            changes = changed_lines(*map(str.splitlines, texts))
            edits += [f"    {path}:", *(f"    {line[:160]}" for line in changes)]
    return paths, edits
