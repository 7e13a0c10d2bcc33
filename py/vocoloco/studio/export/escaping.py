"""Keeps a user's text as text inside a file's markup."""

import re
from html import escape


def as_xml(text: str) -> str:
    return escape(re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text))


def as_markdown(text: str) -> str:
    inline = re.sub(r"[\\`*_\[\]<>#&~|$]", r"\\\g<0>", text)
    return re.sub(r"^(?=[-+=])|^\d+(?=[.)](?: |$))", r"\g<0>\\", inline)
