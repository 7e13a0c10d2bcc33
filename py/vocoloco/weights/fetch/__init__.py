"""Brings a model's bytes from a hub, a site or a folder, and resumes where it was stopped."""
