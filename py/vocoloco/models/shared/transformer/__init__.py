"""The stack of layers that OmniVoice, Higgs Audio and VoxCPM are all built on."""
