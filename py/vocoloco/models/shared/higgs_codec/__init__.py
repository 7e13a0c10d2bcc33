"""The Higgs Audio 2 codec: DAC and HuBERT in, residual vector quantisation, DAC out."""
