"""Builds the data of `vocoloco.text.phonemes.homographs`. `train.py` lists the steps."""
