"""What a dub gets from its video and its translation, before it is drafted."""
