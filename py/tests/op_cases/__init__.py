from . import voxcpm_cases as voxcpm_cases  # which adds its cases to the table
