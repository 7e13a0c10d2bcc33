"""Speak, clone and transcribe, one job at a time, on a GPU that is checked, tuned and recovered. Internal."""
