"""Tells what is said in a cue from who says it, and from descriptions of sounds."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from vocoloco.text.pronunciations.overrides import replace_overrides
from vocoloco.text.subtitles.markup import tidy

# A dash before a digit is a minus sign. Broadcast captions mark a new speaker with ">>".
_TURN_MARK = re.compile(r"[-‐–—](?![-\d]) ?|>>+ ?")
_LABEL = re.compile(
    r"(?:\[(?P<bracketed>[^\[\]]{1,80})\]|(?P<bare>[^\W\d_][^:：,!?\[\]()<>\"“\u2060]{0,29}?))"
    r"(?: ?[(\[][^()\[\]]{1,40}[)\]])? ?(?::(?: |$)|：|(?<=[A-Z]{2}):(?=[A-Z][a-z]))"
)
_NOT_NAMES = frozenset(
    "answer attention breaking caution chapter example fact hint important lesson nb note ok part problem ps question "
    "remember result rule source step tip update warning".split()
)
_SECOND_TURN = re.compile(r"(?<=[.?!…]) (?=[-–—] ?[^\W\d])")
_BRACKETS = re.compile(r"(?<![a-z0-9])\[[^\[\]]*+\]|[［【][^［］【】]*+[］】]")
_PARENTHESES = re.compile(r"[(（]([^()（）]*+)[)）]|^\*([^*\n]++)\*$", re.MULTILINE)
_SOUND = re.compile(
    r"(?:\w+ )?(?:laugh|chuckl|giggl|sigh|gasp|groan|grunt|cough|sob|sniff|scoff|scream"
    r"|whisper|applau|clears|inaudible)(?:s|es|ing|bing|ter|se)?(?: \w+)?|笑",
    re.IGNORECASE,
)
_SENTENCE_ENDS = tuple(".?!…。？！؟।")
_KEPT_OVERRIDE = re.compile(r"\0(\d+)\0")
_NOTES = ("♪", "♫", "♬", "♩", "🎵", "🎶")


def names_in(texts: Sequence[str], cast: Collection[str] = ()) -> set[str]:
    """The labels that are speakers. "Anna:" may open a sentence, so it has to recur, be cast, or be the habit."""
    lines = (_without_turn_mark(line) for text in texts for line in text.split("\n"))
    found, known = list(filter(None, map(_LABEL.match, lines))), {name.casefold() for name in cast}
    labels = Counter(label["bare"] for label in found if _is_name(label))
    is_habit = len(labels) > 1 and labels.total() * 2 > len(texts)
    # In a file written in capitals, they say nothing.
    is_shouted = len(texts) > 3 and all(text.upper() == text for text in texts)
    names = {name for name, count in labels.items() if is_habit or count > 1 or (name.isupper() and not is_shouted)}
    return names | {label["bare"] for label in found if label["bare"] and label["bare"].casefold() in known}


def may_open_turn(line: str) -> bool:
    label = _LABEL.match(line)
    return bool(_TURN_MARK.match(line) or (label and (label["bracketed"] or _is_name(label))))


def _is_name(label: re.Match[str]) -> bool:
    words = (label["bare"] or "").split()
    if label.string[label.end() :][:1].islower() and not label[0].isupper():
        return False
    return 0 < len(words) <= 3 and words[0].lower() not in _NOT_NAMES and not any(word[0].islower() for word in words)


def turns(text: str, speaker: str, names: Collection[str]) -> list[tuple[str, str]]:
    """Each speaker and what they say. A dash or a label at the start of a line begins a turn."""
    if _TURN_MARK.match(text):
        text = _SECOND_TURN.sub("\n", text)
    found: list[tuple[str, list[str]]] = [(speaker, [])]
    for line in text.split("\n"):
        said = _without_turn_mark(line)
        label = _LABEL.match(said)
        if label and (label["bracketed"] or label["bare"] in names):
            found.append((label["bracketed"] or label["bare"], [said[label.end() :]]))
        elif said != line and (not said[:1].islower() or not found[-1][1] or _TURN_MARK.match(text)):
            found.append((speaker, [said]))
        else:
            found[-1][1].append(line)
    spoken = [(name, _without_sounds("\n".join(lines))) for name, lines in found]
    return [(name, said) for name, said in spoken if said]


def _without_turn_mark(line: str) -> str:
    mark = _TURN_MARK.match(line)
    return line[mark.end() :] if mark else line


def _without_sounds(text: str) -> str:
    """An override, `[word](/phonemes/)`, looks like two descriptions, so it is kept out of the way."""
    overrides: list[str] = []

    def keep(match: re.Match[str]) -> str:
        overrides.append(match[0])
        return f"\0{len(overrides) - 1}\0"

    said = _without_descriptions(replace_overrides(text.replace("\0", ""), keep))
    return _KEPT_OVERRIDE.sub(lambda kept: overrides[int(kept[1])], said)


def _without_descriptions(text: str) -> str:
    rest = _BRACKETS.sub(lambda found: " " if any(map(str.isalpha, found[0])) else found[0], _without_songs(text))
    rest = _without_described_sounds(tidy(rest))
    if rest == text:
        return text
    rest = re.sub(r" (?=[,.](?:\s|$))", "", tidy(rest))
    return rest if any(map(str.isalnum, rest)) else ""


def _without_songs(text: str) -> str:
    """A song runs from a line that opens with a note to one that closes with a note, or is that line alone."""
    kept: list[str] = []
    opened = None
    for line in text.split("\n"):
        if line.endswith(_NOTES) or (line.startswith("# ") and line.endswith(" #")):
            if opened is not None and not line.startswith(_NOTES):
                del kept[opened:]
            elif not line.startswith((*_NOTES, "#")):
                # "Listen. ♪ La la ♪"
                before, *song = re.split(f"[{''.join(_NOTES)}]+", line)
                kept += [before] if len(song) > 1 else []
            opened = None
        elif line.startswith(_NOTES):
            opened = len(kept)
        else:
            kept.append(line)
    return "\n".join(kept)


def _without_described_sounds(text: str) -> str:
    """Parentheses describe a sound where they stand between sentences, or plainly name one."""
    kept = []
    position = 0
    is_between_sentences = True
    for found in _PARENTHESES.finditer(text):
        inside, before = (found[1] or found[2] or "").strip(), text[position : found.start()]
        if before.strip():
            is_between_sentences = before.rstrip().endswith(_SENTENCE_ENDS)
        is_own_line = text[found.start() - 1 : found.start()] in "\n" and text[found.end() : found.end() + 1] in "\n"
        is_description = (
            len(inside) > 1
            and any(map(str.isalpha, inside))
            and (is_between_sentences or (is_own_line and inside.isupper()))
            and (inside.isupper() or not inside.endswith(_SENTENCE_ENDS))
        )
        if is_description or _SOUND.fullmatch(inside):
            kept.append(before)
        else:
            kept.append(before + found[0])
            is_between_sentences = inside.endswith(_SENTENCE_ENDS)
        position = found.end()
    return "".join(kept) + text[position:]
