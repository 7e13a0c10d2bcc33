"""From text to the ids of a model that reads letters."""
