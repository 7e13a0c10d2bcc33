"""Finished files: a narration's audio and subtitles, and a transcript's text."""
