import asyncio
from functools import partial

import numpy as np
import pytest

from op_cases.cases import CASES
from op_cases.harness import Operands, check
from op_cases.settings import DEFAULTS
from vocoloco.gpu import ops
from vocoloco.gpu.runtime.gpu import Gpu
from vocoloco.gpu.runtime.segments import Segments
from vocoloco.gpu.runtime.tensor import ShapeError
from vocoloco.types.errors import GpuError


@pytest.fixture(scope="module")
def gpus(device):
    return {name: Gpu(device, variants) for name, variants in DEFAULTS.items()}


# Every day, Chromium checks the results of the kernels for hardware: SwiftShader compiles them in a third of the time.
@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("variants", [pytest.param("hardware", marks=pytest.mark.slow), "software"])
def test_op_matches_its_reference(gpus, variants, name):
    asyncio.run(check(gpus[variants], name, CASES[name]))


def test_wgpu_accepts_every_kernel_for_hardware(gpus):
    """This is quick, since lavapipe makes machine code only for a kernel that runs."""
    for name, case in CASES.items():
        with gpus["hardware"].workspace() as space:
            asyncio.run(space.record(lambda name=name, case=case: case(Operands(name, "f32"))[0]))


def test_the_harness_notices_a_small_error(gpu):
    def slightly_wrong(make):
        x, values = make.dense(3, 8)
        return ops.add(x, x), values * 2.0002

    with pytest.raises(AssertionError, match="relative error"):
        asyncio.run(check(gpu, "wrong", slightly_wrong))


def test_sampled_tokens_follow_the_softmax_of_the_top_ids(gpu):
    logits = np.tile(np.log([[0.1, 0.4, 0.05, 0.2, 0.25]]) * 2, (4000, 1))

    def draw(seed):
        def scores():
            values, codes, seeds = map(ops.constant, (logits, np.full((4000, 1), 4), np.array([[seed]])))
            return ops.score_cells(values, codes, Segments.of([4000]), mask_id=4, temperature=2.0, top=3, seeds=seeds)

        cells = gpu.evaluate(scores)
        return asyncio.run(cells)[:, 0].astype(int)

    assert np.bincount(draw(1), minlength=5) / 4000 == pytest.approx(np.array([1, 4, 0, 2, 0]) / 7, abs=0.025)
    assert np.array_equal(draw(1), draw(1))
    assert not np.array_equal(draw(1), draw(2))


def test_appended_tokens_follow_the_softmax_at_their_temperature(gpu):
    def draw(seed):
        def steps():
            logits = ops.constant(np.log([[0.1, 0.4, 1e-9, 0.2, 0.3]]) / 2)
            controls = ops.constant(ops.TokenControls(last_position=1499, seed=seed, temperature=0.5).row())
            tokens, flags, cursor = map(ops.constant, (np.full((1501, 3), -1), np.zeros((1, 5), int), np.array([[0]])))
            for _ in range(1500):
                ops.append_token(logits, flags, controls, tokens, cursor, 1)
            return tokens

        return asyncio.run(gpu.evaluate(steps)).view(np.int32)[1:, 0]

    drawn = draw(1)
    assert np.bincount(drawn) / 1500 == pytest.approx([0.1, 0.4, 0, 0.2, 0.3], abs=0.035)
    assert np.array_equal(drawn, draw(1))
    assert not np.array_equal(drawn, draw(2))


def test_a_convolution_may_not_reach_into_the_next_segment(gpu):
    def too_near():
        x = ops.constants(2 * [np.ones((5, 4))], Segments.of([5, 5], gap=2))
        return ops.conv(x, Operands("near", "f32").matrix(4, 4, taps=3)[0], dilation=3)

    with pytest.raises(ShapeError, match="reaches 3 rows"):
        asyncio.run(gpu.evaluate(too_near))


def chain(length, rows=256):
    x = ops.constant(np.ones((rows, 256)))
    for _ in range(length):
        x = ops.add(x, x, (0.5, 0.75))
    return x


def test_a_long_chain_reuses_its_buffers_within_and_between_jobs(gpu):
    fresh = Gpu(gpu.device)
    for _ in range(3):
        assert asyncio.run(fresh.evaluate(lambda: chain(40))) == pytest.approx(1.25**40, rel=1e-5)
    assert fresh.pool.peak_bytes == 4 * 256 * 256 * 4  # the input, the result and two to alternate between


def test_jobs_of_varying_length_hold_what_the_longest_needs(gpu):
    varied, longest = Gpu(gpu.device), Gpu(gpu.device)
    for rows in (150, 200, 170, 230, 140, 256, 180):
        asyncio.run(varied.evaluate(partial(chain, 4, rows)))
    asyncio.run(longest.evaluate(partial(chain, 4, 256)))
    assert varied.pool.peak_bytes == longest.pool.peak_bytes


def test_growing_results_share_buffers_and_a_repeated_job_allocates_nothing(gpu):
    def doubling():
        x = ops.constant(np.ones((1024, 1024)))
        for _ in range(4):
            x = ops.concat([x, x], axis=0)
        return ops.copy(ops.copy(x).slice_rows(0, 1))

    fresh = Gpu(gpu.device)
    assert asyncio.run(fresh.evaluate(doubling)).tolist() == [[1] * 1024]
    assert fresh.pool.bytes_held == ((4 + 64 + 64) << 20) + 4096
    gpu.device.calls.clear()
    asyncio.run(fresh.evaluate(doubling))
    assert gpu.device.calls["create_buffer"] == 0


def test_a_plan_is_cut_into_submits_and_can_be_cancelled_between_them(gpu):
    fresh, reports = Gpu(gpu.device), []
    fresh.queue.work_per_submit = 1

    def cancel(fraction):
        reports.append(fraction)
        asyncio.current_task().cancel()

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(fresh.evaluate(lambda: chain(40), cancel))
    assert reports == [0]
    assert asyncio.run(fresh.evaluate(lambda: chain(2))) == pytest.approx(1.25**2)


def test_a_buffer_past_the_default_limit_is_refused(gpu):
    with pytest.raises(GpuError, match="shorter"), gpu.workspace() as space:
        space.empty(33 << 10, 1024)
