"""The spoken form of plain text: numbers, signs and abbreviations in words."""
