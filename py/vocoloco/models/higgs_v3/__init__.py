"""Higgs Audio v3: a causal Qwen3 that predicts the Higgs codec's codes, a row at a time."""
