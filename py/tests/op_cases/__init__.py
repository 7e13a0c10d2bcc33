# These add their cases to the table.
from . import kokoro_cases as kokoro_cases
from . import segment_cases as segment_cases
from . import speaker_cases as speaker_cases
from . import voxcpm_cases as voxcpm_cases
