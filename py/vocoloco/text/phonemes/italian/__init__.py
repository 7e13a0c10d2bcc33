"""Italian by rules, with a list of the common words that the rules would get wrong."""
