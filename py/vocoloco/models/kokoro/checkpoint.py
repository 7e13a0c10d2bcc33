"""Maps the tensors of Kokoro's ONNX file to those that network.py and vocoder.py use.

header.json says where they lie in the publisher's file, and `scripts/make_onnx_header.py` writes it.
"""

from functools import partial

import numpy as np

from vocoloco.gpu.runtime.packing import Precision, gates_by_unit, pad_channels
from vocoloco.models.kokoro import network, vocoder
from vocoloco.types.arrays import Floats, round_up
from vocoloco.weights.cache.layout import Layout
from vocoloco.weights.files import Part

PATH = "onnx/model.onnx"
_SINE_AMPLITUDE = 0.1
# Durations are rounded to frames, and f16 would tip some over. So all that leads to them is stored in f32.
_EXACT: Precision = "f32"

# The exporter has dropped these weights' names, and no bias of the same node gives them back.
_MATMULS = {
    "encoder.bert.encoder.embedding_hidden_mapping_in": 6547,
    f"{network.ALBERT_LAYER}.attention.dense": 6558,
    f"{network.ALBERT_LAYER}.ffn": 6559,
    f"{network.ALBERT_LAYER}.ffn_output": 6560,
    "encoder.bert_encoder": 6704,
    "encoder.predictor.duration_proj.linear_layer": 6886,
}
_QUERY_KEY_VALUE = {"query": 6548, "key": 6551, "value": 6554}
_HARMONIC_MIX = "onnx::MatMul_6993"
# The number of an LSTM's bias. Its two matrices have the next ones.
_DURATION_LSTMS = {
    "text_encoder.lstms.0": 6748,
    "text_encoder.lstms.2": 6793,
    "text_encoder.lstms.4": 6838,
    "lstm": 6883,
}
_TEXT_LSTM, _SHARED_LSTM = 6929, 6980


def describe(layout: Layout) -> None:
    _durations(layout)
    _pitch_and_energy(layout)
    _text_encoder(layout)
    _decoder(layout)
    _vocoder(layout)
    _spectra(layout)


PART = Part("model", PATH, "f16", describe)


def _durations(layout: Layout) -> None:
    embeddings, attention = "encoder.bert.embeddings", f"{network.ALBERT_LAYER}.attention"
    layout.matrix(f"{embeddings}.word_embeddings", f"{embeddings}.word_embeddings.weight", precision=_EXACT)
    tables = [f"{embeddings}.{table}_embeddings.weight" for table in ("position", "token_type")]
    layout.dense(f"{embeddings}.positions", tables, layout.span(tables[0]).shape, lambda at, types: at + types[0])
    for name in (f"{embeddings}.LayerNorm", f"{attention}.LayerNorm", f"{network.ALBERT_LAYER}.full_layer_layer_norm"):
        layout.norm(name)
    for name, number in _MATMULS.items():
        _matmul(layout, name, {name: number})
    _matmul(layout, f"{attention}.qkv", {f"{attention}.{part}": number for part, number in _QUERY_KEY_VALUE.items()})
    for name, number in _DURATION_LSTMS.items():
        _lstm(layout, f"encoder.predictor.{name}", number, _EXACT)
    for layer in range(network.DURATION_LAYERS):
        _style(layout, f"encoder.predictor.text_encoder.lstms.{2 * layer + 1}", _EXACT)


def _pitch_and_energy(layout: Layout) -> None:
    _lstm(layout, "encoder.predictor.shared", _SHARED_LSTM)
    for curve, own_channel in zip(network.CURVES, np.eye(2, dtype=np.float32), strict=True):
        for block in range(network.CURVE_BLOCKS):
            _block(layout, f"encoder.predictor.{curve}.{block}", f"/encoder/{curve}.{block}")
        name, place = f"encoder.predictor.{curve}_proj", partial(np.outer, own_channel)
        layout.derived_matrix(name, [f"{name}.weight"], (2, *layout.span(f"{name}.weight").shape[1:]), place, _EXACT)
        layout.dense(f"{name}.bias", [f"{name}.bias"], (1, 2), place)


def _text_encoder(layout: Layout) -> None:
    layout.matrix("encoder.text_encoder.embedding", "encoder.text_encoder.embedding.weight")
    for layer in range(network.TEXT_LAYERS):
        layout.linear(f"encoder.text_encoder.cnn.{layer}.0")
        layout.norm(f"encoder.text_encoder.cnn.{layer}.1", "gamma", "beta")
    _lstm(layout, "encoder.text_encoder.lstm", _TEXT_LSTM)


def _decoder(layout: Layout) -> None:
    name, convs = "decoder.decoder.curves_conv", [f"decoder.decoder.{curve}_conv" for curve in network.CURVES]
    weights, biases = ([f"{conv}.{part}" for conv in convs] for part in ("weight", "bias"))
    layout.derived_matrix(
        name, weights, (2, 2, 3), lambda *both: np.eye(2, dtype=np.float32)[..., None] * np.vstack(both), _EXACT
    )
    layout.dense(f"{name}.bias", biases, (1, 2), lambda *both: np.hstack(both))
    layout.linear("decoder.decoder.asr_res.0")
    for block in ["encode", *(f"decode.{index}" for index in range(network.DECODER_BLOCKS))]:
        _block(layout, f"decoder.decoder.{block}", f"/decoder/decoder/{block}")


def _vocoder(layout: Layout) -> None:
    stages = range(len(vocoder.STRIDES))
    for stage in stages:
        layout.transposed(f"{vocoder.PREFIX}.ups.{stage}")
    blocks = [f"resblocks.{index}" for index in range(len(stages) * vocoder.BLOCKS_PER_STAGE)]
    for block in [*blocks, *(f"noise_res.{stage}" for stage in stages)]:
        for place in (f"{half}.{index}" for half in (1, 2) for index in range(len(vocoder.DILATIONS))):
            _style(layout, f"{vocoder.PREFIX}.{block}.adain{place}")
            layout.vector(f"{vocoder.PREFIX}.{block}.alpha{place}")
            layout.linear(f"{vocoder.PREFIX}.{block}.convs{place}")

    def mix(weights: Floats, bias: Floats) -> Floats:
        """Upstream adds noise to each harmonic. Their weighted sum is one noise, as loud as the weights' norm."""
        return np.hstack([_SINE_AMPLITUDE * weights[:, 0], np.linalg.norm(weights), bias], dtype=np.float32)

    keys = [_HARMONIC_MIX, f"{vocoder.PREFIX}.m_source.l_linear.bias"]
    layout.dense(f"{vocoder.PREFIX}.m_source.mix", keys, (1, layout.span(_HARMONIC_MIX).shape[0] + 2), mix)


def _spectra(layout: Layout) -> None:
    """The layers that read or write a spectrum, whose halves we pad."""
    width = 2 * vocoder.PADDED_BINS
    for stage in range(len(vocoder.STRIDES)):
        name = f"{vocoder.PREFIX}.noise_convs.{stage}"
        columns, _, taps = layout.span(f"{name}.weight").shape
        layout.derived_matrix(name, [f"{name}.weight"], (columns, width, taps), partial(_padded_halves, axis=1))
        layout.vector(f"{name}.bias")
    head = f"{vocoder.PREFIX}.conv_post"
    layout.derived_matrix(head, [f"{head}.weight"], (width, *layout.span(f"{head}.weight").shape[1:]), _padded_halves)
    layout.dense(f"{head}.bias", [f"{head}.bias"], (1, width), _padded_halves)

    transform, overlap = f"{vocoder.PREFIX}.stft.istft.stft", vocoder.FFT_SIZE // vocoder.HOP
    squared_window, basis = f"{transform}.window_sum", f"{transform}.inverse_basis"
    layout.derived_matrix(f"{vocoder.PREFIX}.stft", [squared_window], (width, 1, vocoder.FFT_SIZE), _analysis, _EXACT)
    layout.derived_matrix(f"{vocoder.PREFIX}.istft", [basis], (vocoder.HOP, width, overlap), _overlap_add, _EXACT)


def _analysis(squared_window: Floats) -> Floats:
    """The windowed DFT as a convolution. An FFT of the identity gives exact zeros where a bin is real."""
    bins = np.fft.rfft(np.diag(np.sqrt(np.abs(squared_window))), axis=0)
    return _padded_halves(np.vstack([bins.real, bins.imag]).astype(np.float32))


def _overlap_add(basis: Floats) -> Floats:
    """A transposed convolution, [channels, 1, size], as a plain one from the frames over a hop to its samples."""
    by_frame = _padded_halves(basis).reshape(2 * vocoder.PADDED_BINS, -1, vocoder.HOP)
    return by_frame[:, ::-1].transpose(2, 0, 1) * np.float32(by_frame.shape[1])


def _block(layout: Layout, name: str, scope: str) -> None:
    for number in (1, 2):
        _style(layout, f"{name}.norm{number}")
        layout.linear(f"{name}.conv{number}")
    if has_pool := f"{name}.pool.bias" in layout.header:
        channels, _, taps = layout.span(f"{name}.pool.weight").shape
        layout.dense(f"{name}.pool.weight", [f"{name}.pool.weight"], (taps, channels), lambda weight: weight.T[::-1])
        layout.vector(f"{name}.pool.bias")
    outputs, inputs, _ = layout.span(f"{name}.conv1.weight").shape
    if outputs != inputs:
        layout.matrix(f"{name}.conv1x1", f"{scope}/Mul_{2 + has_pool}_output_0")


def _style(layout: Layout, name: str, precision: Precision | None = None) -> None:
    """Upstream scales by 1 + gamma. The 1 goes into the bias."""
    columns, inputs = layout.span(f"{name}.fc.weight").shape
    ones, width = np.arange(columns) < columns // 2, 2 * round_up(columns // 2, 4)
    layout.derived_matrix(f"{name}.fc", [f"{name}.fc.weight"], (width, inputs, 1), _padded_halves, precision)
    layout.dense(f"{name}.fc.bias", [f"{name}.fc.bias"], (1, width), lambda bias: _padded_halves(bias + ones))


def _matmul(layout: Layout, name: str, stacked: dict[str, int]) -> None:
    """ONNX keeps a linear layer as [inputs, outputs]."""
    keys = [f"onnx::MatMul_{number}" for number in stacked.values()]
    inputs, outputs = layout.span(keys[0]).shape
    layout.derived_matrix(name, keys, (len(keys) * outputs, inputs, 1), lambda *each: np.hstack(each).T, _EXACT)
    biases = [f"{layer}.bias" for layer in stacked]
    layout.dense(f"{name}.bias", biases, (1, len(keys) * outputs), lambda *each: np.hstack(each))


def _lstm(layout: Layout, name: str, number: int, precision: Precision | None = None) -> None:
    bias, *matrices = (f"onnx::LSTM_{number + offset}" for offset in range(3))
    by_unit = partial(gates_by_unit, order="iofc")
    for part, key in zip(("inputs", "recurrent"), matrices, strict=True):
        directions, gates, inputs = layout.span(key).shape
        layout.derived_matrix(f"{name}.{part}", [key], (directions * gates, inputs, 1), by_unit, precision)
    layout.dense(
        f"{name}.inputs.bias", [bias], (1, directions * gates), lambda both: by_unit(np.add(*np.hsplit(both, 2)))
    )


def _padded_halves(values: Floats, axis: int = 0) -> Floats:
    """Pads each half of an axis to whole quads, so that a kernel can address both."""
    halves = np.split(np.moveaxis(values, axis, -1), 2, axis=-1)
    return np.moveaxis(np.concatenate([pad_channels(half) for half in halves], axis=-1), -1, axis)
