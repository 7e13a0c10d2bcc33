"""English words and sentences to phonemes, in an American or a British accent."""
