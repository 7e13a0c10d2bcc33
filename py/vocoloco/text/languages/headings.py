"""What a heading looks like, in many languages."""

import re

from vocoloco.text.languages.roman import ROMAN

_DIVISIONS = (
    "chapter|part|book|volume|act|canto|stave|kapitel|kapittel|teil|buch|chapitre|partie|livre|cap[íi]tulo|cap[íi]tol|"
    "capitolo|capitolul|parte|libro|livro|hoofdstuk|deel|rozdział|część|kapitola|poglavlje|fejezet|luku|bölüm|bab|"
    "chương|глава|часть|книга|розділ|κεφάλαιο|פרק|الفصل|فصل|अध्याय|บทที่"
)
_NUMBER_WORDS = (
    "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    "(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[- ](?:one|two|three|four|five|six|seven|eight|nine))?"
)
_HEADING = re.compile(
    rf"(?P<kind>{_DIVISIONS}) ?(?P<number>\d+|(?<= )(?:{ROMAN}|{_NUMBER_WORDS}))\b(?P<rest>.*)"
    # In other languages a number in words is known only by being all that follows.
    rf"|(?P<kind2>{_DIVISIONS})(?<!act)(?<!part)(?<!book)(?<!volume) (?P<number2>(?:the )?[^\s.,:!?]+)"
    rf"|(?P<number3>\d+)\. ?(?P<kind3>{_DIVISIONS})\b(?P<rest3>.*)"
    r"|[第제] ?(?P<number4>[\d〇零一二两兩三四五六七八九十百千]+) ?(?P<kind4>[章回話话卷巻部장화])(?P<rest4>[^。，]*)"
    r"|(?P<kind5>prologue|epilogue|preface|foreword|afterword|introduction|prolog|epilog|vorwort|nachwort|préface|"
    r"épilogue|prólogo|epílogo|prologo|epilogo|пролог|эпилог|序章|终章|終章|楔子|尾声|プロローグ|エピローグ)"
    r"(?P<rest5>\.?|(?::| [-–—]) .*)",
    re.IGNORECASE,
)
HASHES = re.compile(r"(#{1,6}) +(\S.*)")
LONE_NUMERAL = re.compile(rf"{ROMAN}\.?")
LONGEST_HEADING = 100


def division_of(line: str) -> tuple[str, str] | None:
    """The kind and number of a heading such as "Chapter 3: Rain". A sentence that begins so is not one."""
    found = _HEADING.fullmatch(" ".join(line.split())) if len(line) <= LONGEST_HEADING else None
    if not found or line[0].islower():
        return None
    parts = {name.rstrip("2345"): part for name, part in found.groupdict().items() if part is not None}
    rest = parts.get("rest", "").strip()
    is_set_off = rest[:1] in ("", *".:：-–—")
    if not is_set_off and (rest[0].islower() or rest[0] in ",;'’?!" or rest.endswith((".", ","))):
        return None
    return parts["kind"].lower(), parts.get("number", "").lower()


def is_heading(line: str) -> bool:
    """Going by the stripped line alone."""
    return bool(line and (HASHES.fullmatch(line) or LONE_NUMERAL.fullmatch(line) or division_of(line)))
