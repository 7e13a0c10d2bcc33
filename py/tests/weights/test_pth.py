"""The reader of PyTorch's files: on those that PyTorch saved, and on those that it must refuse."""

import asyncio
import io
import pickle
import zipfile
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.data import DATA
from support.hub import mock_hub
from support.pth_files import literal, state_pickle, tensor, write_pth, write_zip
from vocoloco.hosts.native import hub as native_hub
from vocoloco.types.progress import ignore
from vocoloco.weights.fetch.download import HttpSource, RemoteFile
from vocoloco.weights.readers import pth
from vocoloco.weights.readers.header import MalformedError

SAVED = {path.stem: path.read_bytes() for path in (DATA / "pth").glob("*.pth")}
TWELVE = np.arange(12, dtype="<f4")


@dataclass
class InMemory:
    content: bytes

    async def read(self, path, start, stop, on_bytes, until=None):
        assert 0 <= start <= stop <= (until or stop) <= len(self.content)
        return self.content[start:stop]


def read_all(content, source=None, pick=lambda span: span):
    async def run():
        header, read = await pth.open_checkpoint(source or InMemory(content), "file", len(content))
        spans = sorted((pick(span), name) for name, span in header.items())
        end = max((span.stop for span, _ in spans), default=0)
        return {name: span.decode(await read(span.start, span.stop, ignore, end)) for span, name in spans}

    return asyncio.run(run())


def zipped(pickled, storages=None, **options):
    write_zip(file := io.BytesIO(), pickled, storages or [("0", TWELVE.tobytes())], **options)
    return file.getvalue()


def holding(opcodes):
    return zipped(state_pickle({"weight": opcodes}))


SOUND = holding(tensor("0", 12, [3, 4]))


@pytest.mark.parametrize("name", ["nested", "protocol4"])
def test_what_pytorch_saved_is_read_bit_for_bit(name):
    found = read_all(SAVED[name])
    with np.load(DATA / "pth/values.npz") as expected:
        assert found.keys() == expected.keys() >= {"weight_g", "turned", "sparse", "scalar"}
        for key, values in expected.items():
            np.testing.assert_array_equal(found[key], values, strict=True)


def test_a_run_of_rows_follows_the_offset_and_the_strides():
    found = read_all(holding(tensor("0", 12, [3, 2], offset=1, strides=[2, 5])), pick=lambda span: span.rows(1, 3))
    assert found["weight"].tolist() == [[3, 8], [5, 10]]


def test_a_remote_file_takes_a_few_requests_however_many_tensors_it_has(tmp_path):
    tensors = {f"tensor{index}": ("F32", [2000]) for index in range(200)}
    write_pth(tmp_path / "file", tensors, lambda name, shape: np.full(shape, int(name[6:])))
    content = (tmp_path / "file").read_bytes()
    with mock_hub(tmp_path) as hub:
        source = HttpSource("model", {"file": RemoteFile(f"{hub.url}/file", len(content))}, native_hub._fetch, "")
        found = read_all(content, source)
    assert all(set(values) == {int(name[6:])} for name, values in found.items())
    assert (len(found), len(hub.sent)) == (200, 3)


@pytest.mark.parametrize("protocol", [2, 4])
def test_a_pickle_that_would_run_code_is_refused_and_runs_none(tmp_path, protocol):
    class Touches:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    pickled = pickle.dumps({"state_dict": {}, "extra": Touches()}, protocol)
    with pytest.raises(MalformedError, match=r"was refused: its pickle names '_?io\.open'"):
        read_all(zipped(pickled))
    assert not (tmp_path / "ran").exists()
    pickle.loads(pickled)["extra"].close()
    assert (tmp_path / "ran").exists()


def with_member_size(content, size):
    """Changes what the directory says of the last member."""
    at = content.rindex(b"PK\1\2") + 20
    return content[:at] + 2 * size.to_bytes(4, "little") + content[at + 8 :]


def other_zip():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("notes/readme.txt", "Hello")
    return file.getvalue()


REFUSED = {
    "an object that PyTorch saved": (SAVED["object"], "names 'argparse.Namespace'"),
    "a neighbour of a known name": (holding(b"ctorch._utils\n_rebuild_parameter\n"), "names 'torch._utils._rebuild_p"),
    "another type": (holding(tensor("0", 6, [6], kind=b"DoubleStorage")), "names 'torch.DoubleStorage'"),
    "an instance": (holding(b"(ifractions\nFraction\n"), "opcode INST"),
    "a new object": (holding(b"ccollections\nOrderedDict\n)\x81"), "opcode NEWOBJ"),
    "a registered name": (holding(b"\x82\x01"), "opcode EXT1"),
    "a call of a storage": (holding(b"ctorch\nFloatStorage\n%b\x85R" % literal(2**40)), "damaged pickle"),
    "too long": (holding(tensor("0", 12, [13])), "'weight' reaches outside its storage"),
    "too far on": (holding(tensor("0", 12, [3, 4], offset=1)), "reaches outside"),
    "before the start": (holding(tensor("0", 12, [3], offset=-1)), "reaches outside"),
    "too wide a stride": (holding(tensor("0", 12, [3, 2], strides=[6, 1])), "reaches outside"),
    "a backward stride": (holding(tensor("0", 12, [3], strides=[-1])), "reaches outside"),
    "a negative size": (holding(tensor("0", 12, [-3, -4])), "reaches outside"),
    "a stride that wraps": (holding(tensor("0", 12, [2], strides=[2**62])), "reaches outside"),
    "one value many times": (holding(tensor("0", 12, [2**40], strides=[0])), "more values than its storage"),
    "a false count": (holding(tensor("0", 99, [99])), "not of the size that it claims"),
    "another file as storage": (holding(tensor("../data.pkl", 12, [12])), "is missing"),
    "a string longer than the file": (holding(b"X\xff\xff\xff\x7f"), "damaged pickle"),
    "a long pickle": (holding(literal("x" * 2**20)), "data.pkl' has 1,048,"),
    "a compressed member": (zipped(bytes(2**24), compression=zipfile.ZIP_DEFLATED), "it is compressed"),
    "a member past the end": (with_member_size(SOUND, 2**31), "overlap, or lie outside"),
    "a member that runs into the next": (
        with_member_size(holding(tensor("0", 13, [13])), 52),
        "damaged zip header",
    ),
    "a long directory": (zipped(b"}.", ((key, b"") for key in range(5000))), "not a PyTorch zip"),
    "a changed pickle": (SOUND.replace(b"weight", b"height"), "damaged 'saved/data.pkl'"),
    "a list": (zipped(literal([1]) + b"."), "not a dictionary of tensors"),
    "the old format": (SAVED["legacy"], "not a PyTorch zip"),
    "a pointer": (b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
    "nothing": (b"", "is truncated"),
    "a cut file": (SOUND[:-30], "is truncated"),
    "another zip": (other_zip(), "not a PyTorch checkpoint"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_file_is_refused_with_the_cause(case):
    content, message = REFUSED[case]
    with pytest.raises(MalformedError, match=message):
        read_all(content)


@pytest.mark.parametrize(
    "key",
    [b"K\1" + b"r\xff\xff\xff\xff", b")" + b"q\0h\0\x86" * 200, b")" + b"\x85" * 200_000],
    ids=["a far memo", "2^200 shared tuples", "deep tuples"],
)
def test_what_would_exhaust_pickles_own_reader_is_passed_over(key):
    pickled = b"}(%bN%b%bu." % (key, literal("weight"), tensor("0", 12, [12]))
    np.testing.assert_array_equal(read_all(zipped(pickled))["weight"], TWELVE)


def changed(content, changes):
    damaged = bytearray(content)
    for place, byte in changes:
        damaged[place % len(damaged)] = byte
    return bytes(damaged)


@given(st.lists(st.tuples(st.integers(0, 4000), st.integers(0, 255)), min_size=1, max_size=4))
def test_damage_gives_values_from_the_storage_or_an_explanation(changes):
    pickled = state_pickle({"weight": tensor("0", 12, [1, 3, 2], offset=1, strides=[9, 2, 5])})
    for content, allowed in ((zipped(changed(pickled, changes)), TWELVE), (changed(SAVED["nested"], changes), None)):
        try:
            found = read_all(content)
        except MalformedError:
            continue
        assert allowed is None or all(np.isin(values, allowed).all() for values in found.values())
