"""English text as a reader would say it: numbers, symbols and abbreviations in words."""
