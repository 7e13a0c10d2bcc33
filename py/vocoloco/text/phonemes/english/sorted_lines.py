"""Looks a word up in a file of sorted lines, which takes a tenth of the memory of a dict and no time to load."""

from bisect import bisect_right

_BLOCK_BYTES = 1024


class SortedLines:
    """Each line is a word, a space and its entry."""

    def __init__(self, lines: bytes) -> None:
        self._lines = lines = b"\n" + lines
        places = range(0, len(lines) - 1, _BLOCK_BYTES)
        self._starts = [lines.rindex(b"\n", 0, place + 1) for place in places]
        self._first_words = [lines[start : lines.index(b" ", start) + 1] for start in self._starts]
        self._starts.append(len(lines))

    def get(self, word: str) -> str:
        """The word's entry, or nothing."""
        key = f"\n{word} ".encode()
        block = max(0, bisect_right(self._first_words, key) - 1)
        start = self._lines.find(key, self._starts[block], self._starts[block + 1])
        if start < 0:
            return ""
        return self._lines[start + len(key) : self._lines.index(b"\n", start + 1)].decode()
