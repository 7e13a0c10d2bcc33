"""Silero VAD, which finds speech."""
