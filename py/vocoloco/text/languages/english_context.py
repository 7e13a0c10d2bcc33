"""Tells by its neighbours what a number, or the abbreviation before it, stands for."""

import re


def _last(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)\b(?:{words.replace(' ', '|')})[,\s\"'“‘]+\Z")


_SMALL_WORDS = (
    "a an the this that these those his her hers its our ours their my your and or but nor as at by for from in into "
    "of off on onto to with than when while where which who is was were are has had have does did will would could "
    "he she it we they you us yes thus always perhaps sometimes towards afterwards across unless besides whereas less "
    "saw came went brought gave made took began seems remains says"
).replace(" ", "|")
# A word in -s before an article is a verb: "No. 5 faces the sea".
_PLURAL = (
    rf"(?:people|men|women|children|feet|sheep|cattle|fish|deer|horse|foot|head|(?!(?:{_SMALL_WORDS})\b)[a-z]+[^\Wsu]s)\b"
    r"(?!['’]| (?:the|an?|his|her|its|us)\b)"
)
_COUNTED = re.compile(rf"\s(?P<adjective>(?!(?:{_SMALL_WORDS})\b)[a-z-]+(?<!ed)\s)??{_PLURAL}")
_MEASURED = re.compile(r"\s(?:people|men|women|feet|miles|yards|acres|tons|pounds|dollars|years|days|times|pages)\b")
_BEFORE_COUNT = _last(r"only nearly almost another (?:more|fewer|less)\sthan at\s(?:least|most) total\sof")
_PART_OF = re.compile(r"\sof (?:them|us)\b")
_BEFORE_YEAR = _last("in since until till year during circa spring summer autumn fall winter early late")
_BEFORE_YEAR_OR_COUNT = _last("the his her its their our my these those of to from by before after between")
_AFTER_MONTH = re.compile(r"(?:[a-z](?:st|nd|rd|th),|\b(?:[JFMASOND][a-z]+(?:ry|ch|il|ne|ly|st|ber)|May),?) +\Z")

# Abbreviations that are also words, and so can end a sentence.
_WORDS = frozenset("no art cap chap fig sec".split())
_BEFORE_ANSWER = _last(
    r"say says said saying answer answered reply replied vote voted told\s\w+ oh well or "
    r"(?:answer|reply|verdict|vote)\s(?:is|was)(?:\s\w+)?"
)
_BEFORE_LABEL = _last("the a an see at in on of")


def is_count(before: str, after: str) -> bool:
    """Whether a number that could be a year counts things, as in "1999 chairs" but not "the 1999 elections"."""
    # Both ends of a range count the same things.
    after = re.sub(r"^ (?:to|or) \d+", "", after)
    if _BEFORE_COUNT.search(before) or _PART_OF.match(after):
        return True
    counted = _COUNTED.match(after)
    if not counted or _BEFORE_YEAR.search(before) or _AFTER_MONTH.search(before):
        return False
    if _MEASURED.match(after):
        return True
    return not _BEFORE_YEAR_OR_COUNT.search(before) and not before.endswith(("'s ", "’s "))


def is_plain_word(word: str, before: str, after: str) -> bool:
    """Whether "no." or the like ends its sentence, and does not label the number that `after` starts with."""
    if word.lower() not in _WORDS:
        return False
    if word == "no" and _BEFORE_ANSWER.search(before):
        return True
    number = re.match(r"\d[\d,]*", after)
    counted = number and _COUNTED.match(after, number.end())
    opens_sentence = not before.rstrip()[-1:].isalnum()
    is_word = word.islower() or (word == "No" and opens_sentence)
    return bool(
        is_word and counted and not counted["adjective"] and not (word == "no" and _BEFORE_LABEL.search(before))
    )
