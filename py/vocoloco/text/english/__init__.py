"""English text to the British phonemes that the starter voice was trained on."""
