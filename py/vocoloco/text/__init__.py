"""Text flows one way: from documents or subtitles, through script, to phonemes or tokenizers. Internal."""
