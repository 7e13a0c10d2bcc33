"""Transcripts: a recording, what was heard in it, and the corrections."""
