"""One folder per model: its network, its sampler and its checkpoint mapping. Internal but for `Voice`."""

from vocoloco.models.base import Model
from vocoloco.models.omnivoice.model import OmniVoice
from vocoloco.models.piper.model import Piper
from vocoloco.models.whisper.model import Whisper

# By the catalogue's `family`, which for a folder is the `model_type` of its config.json.
FAMILIES: dict[str, type[Model]] = {"omnivoice": OmniVoice, "piper": Piper, "whisper": Whisper}
