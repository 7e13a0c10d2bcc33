"""Kokoro-82M: StyleTTS 2 (Li et al., 2023) with an iSTFTNet decoder, and preset voices."""
