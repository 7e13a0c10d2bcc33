"""The ops that CAM++ adds."""

import numpy as np

from vocoloco.gpu import ops
from vocoloco.gpu.runtime.segments import Segments

from . import references as ref
from .cases import cases


@cases(
    dict(size=(7, 10), taps=(3, 3), inputs=1),
    dict(size=(5, 14), taps=(3, 3), inputs=12, stride=2),
    dict(size=(1, 23), taps=(1, 3), inputs=36, dilation=2),
    dict(size=(1, 22), taps=(1, 5), inputs=8, stride=2),
)
def conv_2d(make, size, taps, inputs, stride=1, dilation=1):
    (x, values), (matrix, weight, bias) = (
        make.view(3 * size[0] * size[1], inputs),
        make.matrix(20, inputs, np.prod(taps)),
    )
    images = np.pad(values.reshape(3, *size, inputs), ((0, 0), (taps[0] // 2,) * 2, (0, 0), (0, 0)))
    lines = np.split(weight, taps[0], axis=2)
    expected = [
        sum(ref.conv(image[y + at], line, stride, dilation, taps[1] // 2 * dilation) for at, line in enumerate(lines))
        for image in images
        for y in range(size[0])
    ]
    result = ops.conv_2d(x, matrix, size=size, taps_down=taps[0], stride=stride, dilation=dilation)
    return result, np.concatenate(expected) + bias


@cases()
def scale_by_each_runs_deviation(make):
    x, values = make.view(3 * 23, 36)
    deviations = ops.activate(ops.moments(x.holding(Segments.of([23] * 3)))[1], "sqrt")
    runs = values.reshape(3, 23, 36)
    return ops.scale_runs(x, deviations).join_rows(23), (runs * runs.std(axis=1, keepdims=True)).reshape(3, -1)
