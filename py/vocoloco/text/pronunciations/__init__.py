"""How a user says that a word sounds: by an override in the text, or by an entry of the dictionary."""
