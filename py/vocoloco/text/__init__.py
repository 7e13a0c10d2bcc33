"""Tokenizers, languages, splitting and spoken forms. Internal."""
