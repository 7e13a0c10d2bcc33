"""Patterns for the marks that point to a note, which someone reading aloud passes over."""

from vocoloco.text.languages.writing import RAISED_DIGITS

_NUMBERS = r"\d{1,3}(?:(?:, ?|[-–])\d{1,3}){0,8}"
# Four digits are a year, x[3] is an index, and "[T]he" is a quotation's changed letter.
BRACKETED_NOTE = (
    rf"\[\^\w{{1,20}}\]:?|\[(?<!\b[b-zB-HJ-Z]\[)(?:{_NUMBERS}|[*†‡]{{1,3}}|(?i:note \d{{1,3}}|citation needed))\]"
    r"|\[(?<=[^\s(\[]\[)(?<!\b\w\[)(?:[A-Za-z]|[ivx]{2,5})\](?!\w)(?<!\w\[[sd]\])"
)
# After a word, a year or punctuation. After a number, a variable or a unit it is a power.
_BEFORE_RAISED_NOTE = (
    r"(?<=[^\W\d_]{3})(?<!sin|cos|tan|log)|(?<=[^\W\d_]{3}\))|(?<=[.,;:!?\"'”’»…\]\0\1])|(?<=\b(?:1\d|20)\d\d)(?<!000)"
    r"|(?<=\b(?:am|an|as|at|be|do|go|he|if|is|it|me|my|no|of|on|or|so|to|up|us|we))"
)
RAISED_NOTE = (
    rf"(?=[{RAISED_DIGITS}])(?:{_BEFORE_RAISED_NOTE})[{RAISED_DIGITS}]++(?:[,˒⁻][{RAISED_DIGITS}]++)*+(?![^\W\d_])"
)
