"""Chooses the fastest kernels that give the right answers on this device."""
