"""StyleTTS 2 at inference: from symbols to durations, then from frames to pitch, energy and the decoder's features.

A voice is two styles of [segments, 128]: `prosody` sets the timing and the melody, and `timbre` the sound.
"""

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.tensor import LeakyRelu, Tensor
from vocoloco.weights.loaded import Weights

ALBERT_LAYER = "encoder.bert.encoder.albert_layer_groups.0.albert_layers.0"
ALBERT_REPEATS, ALBERT_HEAD_SIZE, ALBERT_EPSILON = 12, 64, 1e-12
DURATION_LAYERS = 3
TEXT_LAYERS = 3
CURVES, CURVE_BLOCKS = ("F0", "N"), 3
DECODER_BLOCKS = 4
# Between segments: as far as any convolution over the symbols reaches.
SYMBOL_GAP = 2

_LEAKY = LeakyRelu(0.2)


def albert(w: Weights, ids: Tensor) -> Tensor:
    """[symbols, 1] to [symbols, 512]."""
    embeddings, layer = w / "encoder.bert.embeddings", w / ALBERT_LAYER
    x = ops.embed(ids, embeddings.matrix("word_embeddings"), positions=embeddings.tensor("positions"))
    x = ops.layer_norm(x, *embeddings.norm("LayerNorm"), epsilon=ALBERT_EPSILON)
    x = ops.linear(x, w.matrix("encoder.bert.encoder.embedding_hidden_mapping_in"))
    for _ in range(ALBERT_REPEATS):  # with the same weights each time
        q, k, v = ops.linear(x, layer.matrix("attention.qkv")).chunk(3)
        x = ops.linear(ops.attend(q, k, v, ALBERT_HEAD_SIZE), layer.matrix("attention.dense"), residual=x)
        x = ops.layer_norm(x, *layer.norm("attention.LayerNorm"), epsilon=ALBERT_EPSILON)
        x = ops.linear(ops.linear(x, layer.matrix("ffn"), "tanh_gelu"), layer.matrix("ffn_output"), residual=x)
        x = ops.layer_norm(x, *layer.norm("full_layer_layer_norm"), epsilon=ALBERT_EPSILON)
    return ops.linear(x, w.matrix("encoder.bert_encoder"))


def encode_prosody(w: Weights, x: Tensor, prosody: Tensor) -> Tensor:
    """ALBERT's [symbols, 512] to [symbols, 640], from which durations, pitch and energy are predicted."""
    w = w / "encoder.predictor.text_encoder.lstms"
    style = ops.spread(prosody, x)
    x = ops.concat([x, style], axis=1)
    for layer in range(DURATION_LAYERS):
        x = _lstm(w / (2 * layer), x)
        x = ops.layer_norm(x, *styled(w / (2 * layer + 1), prosody, x.channels))
        x = ops.concat([x, style], axis=1)
    return x


def duration_odds(w: Weights, x: Tensor) -> Tensor:
    """[symbols, 50]: the chance that a symbol lasts each further frame. A row's sum is its duration."""
    w = w / "encoder.predictor"
    return ops.linear(_lstm(w / "lstm", x), w.matrix("duration_proj.linear_layer"), "sigmoid")


def pitch_and_energy(w: Weights, frames: Tensor, prosody: Tensor) -> Tensor:
    """[frames, 640] to [2 x frames, hertz | energy]."""
    w = w / "encoder.predictor"
    shared, curves = _lstm(w / "shared", frames), None
    for curve in CURVES:
        x = shared
        for block in range(CURVE_BLOCKS):
            x = _block(w / curve / block, x, prosody)
        curves = ops.linear(x, w.matrix(f"{curve}_proj"), residual=curves)  # each fills a channel of its own
    assert curves is not None
    return curves


def encode_text(w: Weights, ids: Tensor) -> Tensor:
    """[symbols, 1] to [symbols, 512]: what is said, whoever says it."""
    w = w / "encoder.text_encoder"
    x = ops.embed(ids, w.matrix("embedding"))
    for layer in range(TEXT_LAYERS):
        x = ops.layer_norm(ops.conv(x, w.matrix(f"cnn.{layer}.0")), *w.norm(f"cnn.{layer}.1"), _LEAKY)
    return _lstm(w / "lstm", x)


def decode(w: Weights, text: Tensor, curves: Tensor, timbre: Tensor) -> Tensor:
    """The text's [frames, 512], with its pitch and energy, to the vocoder's [2 x frames, 512]."""
    w = w / "decoder.decoder"
    curves = ops.conv(curves, w.matrix("curves_conv"), stride=2, padding=1)
    x = _block(w / "encode", ops.concat([text, curves], axis=1), timbre)
    reminder = ops.concat([ops.linear(text, w.matrix("asr_res.0")), curves], axis=1)
    for block in range(DECODER_BLOCKS):
        x = _block(w / "decode" / block, ops.concat([x, reminder], axis=1), timbre)
    return x


def styled(w: Weights, style: Tensor, channels: int) -> tuple[Tensor, Tensor]:
    """The weight and the bias that a style gives to a norm."""
    weight, bias = ops.few_rows.step(style, w.matrix("fc")).chunk(2)
    return weight.slice_channels(0, channels), bias.slice_channels(0, channels)


def _block(w: Weights, x: Tensor, style: Tensor) -> Tensor:
    """A residual block with adaptive instance norms. One that has a `pool` doubles the rows."""
    skip = ops.linear(x, w.matrix("conv1x1")) if "conv1x1" in w else x
    y = ops.time_norm(x, *styled(w / "norm1", style, x.channels), _LEAKY)
    if "pool.weight" in w:
        y = ops.depthwise_conv(y, *w.norm("pool"), dilation=1, upsampling=2)
        skip = ops.repeat_rows(skip, 2)
    y = ops.conv(y, w.matrix("conv1"))
    y = ops.conv(ops.time_norm(y, *styled(w / "norm2", style, y.channels), _LEAKY), w.matrix("conv2"))
    return ops.add(y, skip, (2**-0.5, 2**-0.5))


def _lstm(w: Weights, x: Tensor) -> Tensor:
    return ops.lstm(x, w.matrix("inputs"), w.matrix("recurrent"))
