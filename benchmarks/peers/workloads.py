"""The work that is timed: for each workload, its weights and its seeded inputs."""

from math import ceil

import numpy as np

from . import checkpoints

WHISPER_POSITIONS_PER_SECOND = 50
WHISPER_WINDOW_SECONDS = 30


class OmniVoiceStep:
    """From codes to guided logits, [frames, codebooks x audio vocabulary], with half of the target still masked."""

    guidance = 2.0

    def __init__(self, rows: int, frames: int, layers: int | None) -> None:
        self.layers = min(layers or checkpoints.OMNIVOICE_LAYERS, checkpoints.OMNIVOICE_LAYERS)
        self.title = f"OmniVoice step, (L, T) = ({rows}, {frames}){_depth(self.layers, checkpoints.OMNIVOICE_LAYERS)}"
        self.rows, self.frames = rows, frames
        self.checkpoint = checkpoints.omnivoice(self.layers)

        random, config = np.random.default_rng(0), self.checkpoint.config
        codebooks, mask_id = config["num_audio_codebook"], config["audio_mask_id"]
        # As when cloning: the default's 140 rows of prompt are 40 tokens of text and 4 s of reference.
        reference_frames = (rows - frames) * 5 // 7
        self.text_ids = random.integers(checkpoints.TEXT_VOCABULARY, size=rows - frames - reference_frames)
        self.reference = random.integers(mask_id, size=(codebooks, reference_frames))
        self.target = random.integers(mask_id, size=(codebooks, frames))
        self.target[random.random(self.target.shape) < 0.5] = mask_id

    @property
    def text(self) -> np.ndarray:
        return np.take(self.checkpoint.tensor("llm.embed_tokens.weight"), self.text_ids, axis=0)

    @property
    def packed_codes(self) -> np.ndarray:
        """[rows, codebooks]: the reference, then the target once for each guidance branch."""
        return np.hstack([self.reference, self.target, self.target]).T


class WhisperEncoder:
    """From a spectrogram to what the decoder attends to: [decoder layers, positions, keys | values]."""

    def __init__(self, seconds: int, layers: int | None) -> None:
        full = checkpoints.WHISPER_ENCODER_LAYERS
        layers, positions = min(layers or full, full), seconds * WHISPER_POSITIONS_PER_SECOND
        window = "one window" if seconds == WHISPER_WINDOW_SECONDS else f"ONLY {seconds} s of a window"
        self.title = f"Whisper turbo encoder, {window}{_depth(layers, full)}"
        self.checkpoint = checkpoints.whisper_encoder(layers, positions)
        shape = (2 * positions, self.checkpoint.config["num_mel_bins"])
        self.mel = np.random.default_rng(0).standard_normal(shape, np.float32)


class WhisperToken:
    """The mean over a run of tokens. The output is the last one's logits, which depend on the whole cache.

    Each step picks the best token, but the next is given, so that a near tie cannot send two engines apart.
    """

    title = "Whisper turbo, one token"

    def __init__(self, at_least: int, tokens_per_readback: int) -> None:
        self.tokens_per_readback = tokens_per_readback
        count = ceil(at_least / tokens_per_readback) * tokens_per_readback
        self.checkpoint = checkpoints.whisper_decoder()
        random, config = np.random.default_rng(0), self.checkpoint.config
        self.tokens = random.integers(config["vocab_size"], size=count)
        self.encoded = random.standard_normal((config["max_source_positions"], config["d_model"]), np.float32)


class CodecDecoder:
    """From codes on the host to a waveform on the host."""

    def __init__(self, frames: int) -> None:
        self.title = f"Codec decoder, {frames} frames"
        self.checkpoint = checkpoints.codec_decoder()
        codebooks = 8
        self.codes = np.random.default_rng(0).integers(
            self.checkpoint.config["codebook_size"], size=(codebooks, frames)
        )


Workload = OmniVoiceStep | WhisperEncoder | WhisperToken | CodecDecoder


def _depth(layers: int, full: int) -> str:
    return "" if layers == full else f", ONLY {layers} of {full} layers"
