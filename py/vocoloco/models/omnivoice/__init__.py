"""OmniVoice: a bidirectional Qwen3 that unmasks a grid of codec tokens."""
