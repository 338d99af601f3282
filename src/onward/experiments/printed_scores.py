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
# After the name: `=0.9`, `': np.float64(0.9)` or `: tensor(0.9)`; or a space and a decimal.
_VALUE = (
    r"""(?:["']?\s?(?P<sign>[=:])\s*["']?(?:\w+\.\w+\(|tensor\()?| +(?=[-−]?[\d,]*\.\d))"""
    r"(?P<value>\[?[-+−]?(?:\.?\d(?:[\w.,'/:%]|(?<=e)[-+]|(?<=\d) (?=\d{3}\b))*"
    r"(?: (?:ms|s|min|[kmg]i?b)\b(?![=:]))?|(?:nan|inf|none|null|n/a)\b))"
)
_PART = r"(?i)\b(?:fold|split|seed|trial)[ _#=:]{0,3}\d+"
_STEP = r"(?i)\b(?:epoch|step|iter\w*|round|batch)\W{0,4}\d|^\W*\[\d+\]|\d%\|"


class Reading(NamedTuple):
    """The last value that was printed under one label."""

    text: str  # as it was printed, with the words before it
    value: str
    split: str  # of the data, if its line names one
    part: str  # the fold, seed or trial that was named last
    is_of_step: bool
    is_loose: bool  # no sign stands between the name and the value
    is_unfit: bool  # it is a training score, one fold's of several, or that of a longer name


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
    part = ""
    for line in lines:
        part = "".join(re.findall(_PART, line[:LOOK_BACK])[-1:]).lower() or part
        for name, pattern in patterns.items():
            for match in pattern.finditer(line):
                _add(by_name[name], match, part)
    taken = Taken({}, [])
    for name, readings in by_name.items():
        try:
            taken.metrics[name] = _choose(name, list(readings.values()))
        except ValueError as reason:
            taken.problems.append(str(reason))
    return taken


def _add(readings: dict[object, Reading], match: re.Match[str], part: str) -> None:
    """Put a reading last, in the place of an earlier one with the same label."""
    before = match.string[max(match.start() - LOOK_BACK, 0) : match.start()]
    words = re.split(r"(?<!\w)[-+]?\d\S*", before)[-1]  # since the last number
    label = scores.words(words)[-3:]
    named = re.findall(r"(?<![\w/.-])([a-z]+)(?:_\d)?(?![\w/-]|=)", before.lower())
    split = next((SPLITS[word] for word in reversed(named) if word in SPLITS), "")
    is_longer_name = bool(re.search(r"\w[_/.-]$", before))
    is_of_step = bool(re.search(_STEP, before))
    # From step to step, the other words on the line come and go.
    own_words = () if is_of_step and not is_longer_name else tuple(label)
    key = split, own_words, is_of_step, is_longer_name, bool(re.search(_PART, before))
    earlier = readings.pop(key, None)
    is_one_of_several = earlier and (earlier.is_unfit or earlier.part not in ("", part))
    is_training = split == TRAINING and any(SPLITS.get(word) == TRAINING for word in label)
    readings[key] = Reading(
        text=clip(f"{before[-40:]}{match[0]}", 100),
        value=match["value"].rstrip(".,:'"),
        split=split,
        part=part,
        is_of_step=is_of_step,
        is_loose=not match["sign"],
        is_unfit=bool(is_one_of_several or is_training or is_longer_name),
    )
    if len(readings) > MOST_LABELS:
        del readings[next(iter(readings))]


def _choose(name: str, readings: list[Reading]) -> str:
    """Return the one value that fits. Raise a ValueError that shows the candidates otherwise."""
    if not readings:
        raise ValueError(f"the output has no {name}=VALUE")
    fitting = [one for one in readings if not one.is_unfit]
    if len(readings) > 1:
        fitting = [one for one in fitting if one.split != TRAINING]
    fitting = [one for one in fitting if not one.is_loose] or fitting
    if fitting and not fitting[-1].is_of_step:  # a summary, after the steps that led to it
        last = fitting[-1]
        fitting = [
            one for one in fitting if not one.is_of_step or last.split not in ("", one.split)
        ]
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
