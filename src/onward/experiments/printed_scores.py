"""Read a score from what a run printed. Where several readings fit, none is taken."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, NamedTuple

from onward.base.redact import printable
from onward.base.text import clip, listing
from onward.experiments import scores

LONGEST_LINE = 2**20
LOOK_BACK = 200  # characters before a name, which say whose score it is
MOST_LABELS = 50
TRAINING = "train"
SPLITS = {
    **dict.fromkeys(("train", "training", "trn"), TRAINING),
    **dict.fromkeys(("val", "valid", "validation", "eval", "dev", "holdout"), "val"),
    **{word: word for word in ("test", "cv", "oof")},
}
# After the name: `=0.9`, `': np.float64(0.9)` or ` (valid): 0.9`; or a space and a decimal.
_VALUE = (
    r"(?P<remark> ?\([\w ]{1,20}\)| (?:mean|avg|std)\b)?"
    r"""(?:["']?\s{0,40}(?P<sign>[=:])\s*["']?(?:\w+\.\w+\(|tensor\()?| +(?=[-−]?[\d,]*\.\d))"""
    r"(?P<value>\[?[-+−]?(?:\.?\d(?:[\w.,'/:%]|(?<=e)[-+]|(?<=\d) (?=\d{3}\b)| / (?=\d))*"
    r"(?: (?:ms|s|min|[kmg]i?b)\b(?![=:]))?|(?:nan|inf|none|null|n/a)\b))"
    r"(?P<afterword> \([A-Za-z]+\))?"
)
_PART = r"(?i)\b(?:fold|split|seed|trial)(?:_|\W{0,4})\d+|\[CV \d+/"
_NEW_TRAINING = "Training until validation scores"  # as LightGBM begins each
_STEP = r"(?i)\b(?:epoch|step|iter\w*|round|batch)\W{0,4}\d|^\W*\[\d+\]|\d%\|"
_EPOCH = r"(?i)\bepoch\W{0,4}(\d+)|^\[(\d+)\]"
_HEADING = r"(?i)\W*([a-z]+)(?: (?:set|data|results?|metrics|scores?))? ?[:=*#-]\W*"


class Reading(NamedTuple):
    """The last value that was printed under one label."""

    text: str  # as it was printed, with the words before it
    value: str
    split: str  # of the data, if its line or a heading names one
    part: str  # the fold, seed or trial that was named last
    epochs: tuple[str, str]  # the first and the last under this label
    is_of_step: bool
    is_loose: bool  # no sign stands between the name and the value
    is_longer_name: bool  # such as val_auc for auc
    is_unfit: bool  # it is a training score, a spread, or one fold's of several


class Taken(NamedTuple):
    metrics: dict[str, str]
    problems: list[str]  # why a score was not taken


def lines_of(output: BinaryIO) -> Iterator[str]:
    while raw := output.readline(LONGEST_LINE):
        yield from map(printable, raw.decode(errors="replace").splitlines())


def read(lines: Iterable[str], names: Sequence[str]) -> Taken:
    """Return the score of each name, or the reason why there is none."""
    if not names:
        return Taken({}, [])
    by_name: dict[str, dict[object, Reading]] = {name: {} for name in names}
    patterns = {name: re.compile(rf"(?i)(?<![^\W_]){re.escape(name)}{_VALUE}") for name in names}
    part = section = ""
    for number, line in enumerate(lines):
        start = line[:LOOK_BACK]
        if named := re.findall(_PART, start):
            part, section = named[-1].lower(), ""
        elif _NEW_TRAINING in start:  # a part without a name, told apart by its line
            part, section = str(number), ""
        elif (heading := re.fullmatch(_HEADING, start)) or not start.strip():
            section = SPLITS.get(heading[1].lower(), "") if heading else ""
        for name, pattern in patterns.items():
            for match in pattern.finditer(line):
                _add(by_name[name], match, part, section)
    taken = Taken({}, [])
    for name, readings in by_name.items():
        try:
            taken.metrics[name] = _choose(name, list(readings.values()))
        except ValueError as reason:
            taken.problems.append(str(reason))
    return taken


def _add(readings: dict[object, Reading], match: re.Match[str], part: str, section: str) -> None:
    """Put a reading last, in the place of an earlier one with the same label."""
    before = match.string[max(match.start() - LOOK_BACK, 0) : match.start()]
    own = scores.words(re.split(r"(?<!\w)[-+]?\d\S*", before)[-1])[-3:]  # since the last number
    own = [word for word in own if word != "s"]  # of "training's"
    remarks = scores.words(f"{match['remark'] or ''} {match['afterword'] or ''}")
    is_longer_name = bool(re.search(r"\w[_/.-]$", before))
    near = [*own[-1:], *remarks]
    on_line = re.findall(r"(?<![\w/.-])([a-z]+)(?:_\d)?(?![\w/-]|=)", before.lower())
    split = next((SPLITS[word] for word in reversed([*on_line, *near]) if word in SPLITS), section)
    is_of_step = bool(
        re.search(_STEP, before + match.string[match.start() : match.end() + LOOK_BACK])
    )
    # From step to step, the other words on the line come and go.
    label = () if is_of_step and not is_longer_name else (*own, *remarks)
    key = split, label, is_of_step, is_longer_name, bool(re.search(_PART, before))

    earlier = readings.pop(key, None)
    epoch = "".join(next(iter(re.findall(_EPOCH, before)), ()))
    first, previous = earlier.epochs if earlier else (epoch, epoch)
    has_begun_again = epoch == first != previous
    is_of_several = earlier and (
        earlier.is_unfit or earlier.part not in ("", part) or has_begun_again
    )
    is_aside = any(SPLITS.get(word) == TRAINING or word in ("std", "stdev") for word in near)
    readings[key] = Reading(
        text=clip(f"{before[-40:]}{match[0]}", 100),
        value=match["value"].rstrip(".,:'"),
        split=split,
        part=part,
        epochs=(first, epoch),
        is_of_step=is_of_step,
        is_loose=not match["sign"],
        is_longer_name=is_longer_name,
        is_unfit=bool(is_of_several or is_aside),
    )
    if len(readings) > MOST_LABELS:
        del readings[next(iter(readings))]


def _choose(name: str, readings: list[Reading]) -> str:
    """Return the one value that fits. Raise a ValueError that shows the candidates otherwise."""
    if not readings:
        raise ValueError(f"the output has no {name}=VALUE")
    fitting = [one for one in readings if not (one.is_unfit or one.is_longer_name)]
    # Keras and others call the training's score by the bare name, and then print `val_` and that.
    for at, rival in enumerate(readings):
        if rival.is_longer_name and rival.split == "val":
            bare = [one for one in readings[:at] if not one.split]
            fitting = [one for one in fitting if one.split or not (one in bare or one.is_of_step)]
    if len(readings) > 1:
        fitting = [one for one in fitting if one.split != TRAINING]
    fitting = [one for one in fitting if not one.is_loose] or fitting
    if fitting and not fitting[-1].is_of_step:  # a summary, after the steps that led to it
        split = fitting[-1].split
        fitting = [one for one in fitting if not (one.is_of_step and _sums_up(split, one.split))]
    candidates = listing([f'"{one.text}"' for one in (fitting or readings)[-6:]], 6)
    if len({one.value for one in fitting}) > 1:
        raise ValueError(f"{name} was not taken, since several readings fit: {candidates}")
    if not fitting:
        cause = "each reading is of training, of one of several folds, or of another name"
        raise ValueError(f"{name} was not taken, since {cause}: {candidates}")
    if not (number := _as_number(fitting[-1].value)):
        raise ValueError(
            f"{name} was not taken, since this is not clearly one number: {candidates}"
        )
    return number


def _sums_up(split: str, of_steps: str) -> bool:
    """Tell whether a final score on this split is of the same thing as the steps' scores."""
    return split in ("", of_steps) or (not of_steps and split != "test")


def _as_number(text: str) -> str:
    """Return a value with a decimal point and no separators; or nothing, if it is in doubt."""
    if text.lower() == "nan":
        return text
    text = re.sub(r",[A-Za-z].*", "", text.replace("−", "-"))  # as in auc=0.9,loss=0.3
    if decimal := re.match(r"([-+]?\d*\.\d+) \d", text):  # what follows is another number
        text = decimal[1]
    match = re.fullmatch(r"(?i)([-+]?[\d.,_']*\d(?:e[-+]?\d+)?) ?([a-z]*|%)", text)
    if not match or match[2].lower() not in ("", "%", *scores.UNITS):
        return ""
    digits, unit = match[1], match[2].rstrip("%")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", digits):  # a thousand, or a decimal comma
        return ""
    if re.fullmatch(r"[-+]?[1-9]\d{0,2}(?:[,_']\d{3})+(?:\.\d+)?", digits):
        digits = re.sub("[,_']", "", digits)
    elif re.fullmatch(r"[-+]?(?:\d+|[1-9]\d{0,2}(?:\.\d{3})+),\d+", digits):
        digits = digits.replace(".", "").replace(",", ".")
    return digits + unit if re.fullmatch(r"(?i)[-+]?\d*\.?\d+(?:e[-+]?\d+)?", digits) else ""
