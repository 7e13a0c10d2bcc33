"""From a spoken copy to phonemes, for the voices that read those."""
