"""Waveforms on the host: resampling, spectra, silence and WAV. Internal but for `Audio`."""
