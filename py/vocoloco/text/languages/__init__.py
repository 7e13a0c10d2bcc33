"""Facts about languages and their scripts, which every stage of the text may use."""
