"""Narrations and dubs: segments of text, and their takes."""
