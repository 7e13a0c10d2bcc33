"""Reads and writes the times of cues."""

import re

MAX_HOURS = 100

_TIME = re.compile(r"(?:(\d{1,4}):)?(\d{1,4}):(\d{1,2})(?:[.,،](\d{1,9})|:(\d{3}))?")


def parse_time(text: str) -> float | None:
    """Seconds, or None for anything that is not a time."""
    found = _TIME.fullmatch(text.replace(" ", ""))
    if not found:
        return None
    hours, minutes, seconds = int(found[1] or 0), int(found[2]), int(found[3])
    fraction = found[4] or found[5] or "0"
    if seconds > 59 or (found[1] and minutes > 59):
        return None
    # Tools that round 0.9996 s without carrying write ",1000".
    part = 1.0 if fraction == "1000" else float(f"0.{fraction}")
    return round(hours * 3600 + minutes * 60 + seconds + part, 3)


def format_time(milliseconds: int, decimal_mark: str) -> str:
    seconds, fraction = divmod(milliseconds, 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}{decimal_mark}{fraction:03}"
