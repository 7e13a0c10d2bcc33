"""Waveforms on the host: resampling, spectra, levels, mixing and WAV. Internal."""
