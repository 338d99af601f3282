"""What differs between two experiments, and whether the second is really better."""

from onward.base.text import changed_lines, inline, listing
from onward.errors import OnwardError
from onward.experiments import analysis, edit_row, noise, objective, scores, select_rows, wording
from onward.experiments.saved_code import Code
from onward.model import Experiment, Json, Ledger
from onward.workspace.workspace import Reply, Workspace

MOST_LINES, MOST_BYTES = 60, 300_000


def run(workspace: Workspace, first: str, second: str, metric: str = "") -> Reply:
    header, ledger, a = edit_row.located(workspace, first)
    b = select_rows.find(ledger, second, header.name)
    name = _metric(ledger, metric, a, b)
    lines = [f"A: {wording.describe(a, 200, name)}", f"B: {wording.describe(b, 200, name)}"]
    data: Json = {"metric": name or None, "gain": None, "verdict": noise.UNKNOWN}
    if name:
        way = objective.direction(ledger, name)
        compared = noise.compare(*_groups(ledger, name, a, b), way)
        data |= compared._asdict()
        lines.append(_verdict(compared, name, way))
    else:
        lines.append("Verdict: unknown, since they have no score in common.")
    ours, theirs = (noise.settings(row, with_seed=True) for row in (a, b))
    texts = [{k.casefold(): v for k, v in row.params.items()} for row in (a, b)]
    settings = {k: [t.get(k) for t in texts] for k in ours | theirs if ours.get(k) != theirs.get(k)}
    lines += [
        f"- {inline(k)}: {inline(old or 'not set')} → {inline(new or 'not set')}"
        for k, (old, new) in settings.items()
    ]
    try:
        paths, edits = _code(
            workspace, Code(workspace, a, header.dir), Code(workspace, b, header.dir)
        )
        lines += [f"Code: {inline(listing(paths, 10)) or 'the same'}", *edits[:MOST_LINES]]
        lines += ["    … `onward restore N --to DIR` gives all of either."] * (
            len(edits) > MOST_LINES
        )
    except OnwardError:
        paths = None
        lines.append("Code: not on this machine.")
    return Reply("\n".join(lines), data | {"params": settings, "files": paths})


def _metric(ledger: Ledger, asked: str, *rows: Experiment) -> str:
    """The objective; but while that is only assumed, a score with folds tells more."""
    shared = [
        n
        for n in ledger.metrics
        if all(scores.value(r.metrics.get(n, "")) is not None for r in rows)
    ]
    if asked and not (shared := [name for name in shared if name.casefold() == asked.casefold()]):
        raise OnwardError(
            f"they do not both have {inline(asked, 40)}: see `onward experiment list`"
        )
    main, local = objective.of(ledger), objective.local(ledger)
    has_folds = not main.is_set and all(scores.folds(row.metrics.get(local, "")) for row in rows)
    likely = (local * has_folds, main.metric, local, *shared[: bool(asked) or len(shared) == 1])
    return next((name for name in likely if name in shared), "")


def _groups(
    ledger: Ledger, name: str, a: Experiment, b: Experiment
) -> tuple[noise.Variant, noise.Variant]:
    """Each with its other seeds, unless they are seeds of one change."""
    groups = {row.id: group for group in analysis.ranked(ledger, name) for row in group.rows}
    alone = [noise.group([(row, scores.value(row.metrics[name]) or 0)], name) for row in (a, b)]
    if groups.get(a.id) is groups.get(b.id):
        return alone[0], alone[1]
    return groups.get(a.id, alone[0]), groups.get(b.id, alone[1])


def _verdict(compared: noise.Comparison, name: str, way: str) -> str:
    side = "ahead" if compared.gain >= 0 else "behind"
    text = f"Verdict: {compared.verdict}. B is {side} on {inline(name, 40)}"
    text += f" by {wording.gain(compared)}"
    text += "" if way else ", if higher is better"
    if compared.p is None:
        return f"{text}. To tell a gain from noise, log --folds, or two seeds of each."
    return f"{text} (p = {compared.p:.2g})."


def _code(workspace: Workspace, a: Code, b: Code) -> tuple[list[str], list[str]]:
    paths, edits = [], list[str]()
    for path in sorted(p for p in a.ids | b.ids if a.ids.get(p) != b.ids.get(p)):
        old, new = (each.content(path) or b"" for each in (a, b))
        paths += [path] * (old != new)
        if (
            old != new
            and len(edits) <= MOST_LINES
            and b"\0" not in old + new
            and len(old + new) < MOST_BYTES
        ):
            texts = (
                workspace.sift(each.decode(errors="replace")).splitlines() for each in (old, new)
            )
            edits += [f"    {path}:", *(f"    {line[:160]}" for line in changed_lines(*texts))]
    return paths, edits
