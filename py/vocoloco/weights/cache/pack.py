"""The stored form of converted weights: checksummed blocks and their index. See docs/reference/formats.md.

A block is present exactly when its checksum holds. Resuming a conversion and mending damage are
thus the same job, and neither needs a journal.
"""

import json
import zlib
from dataclasses import asdict, astuple, dataclass
from functools import cached_property
from itertools import accumulate

from vocoloco.gpu.runtime.packing import MatrixShape
from vocoloco.storage.store import StoredFile
from vocoloco.types.arrays import Bytes, round_up

TABLE_BLOCK_ROWS = 64
_CHECKSUM_BYTES = 4


class DamagedError(Exception):
    """A stored block fails its checksum."""


@dataclass(frozen=True)
class DenseShape:
    rows: int
    channels: int

    @property
    def size(self) -> int:
        return 4 * self.rows * round_up(self.channels, 4)


@dataclass(frozen=True)
class TableShape:
    rows: int
    channels: int


Shape = MatrixShape | DenseShape | TableShape
_KINDS: dict[str, type[Shape]] = {"matrix": MatrixShape, "dense": DenseShape, "table": TableShape}


@dataclass(frozen=True)
class Block:
    """`size` bytes of a tensor, from `offset`."""

    tensor: str
    offset: int
    size: int

    @property
    def stored_size(self) -> int:
        return self.size + _CHECKSUM_BYTES

    def is_intact(self, stored: Bytes) -> bool:
        return stored[self.size :] == self.checksum(stored[: self.size])

    def checksum(self, payload: Bytes) -> bytes:
        # Seeded with the block's identity, so that neither zeros nor another block can pass.
        seed = zlib.crc32(f"{self.tensor}:{self.offset}:{self.size}".encode())
        return zlib.crc32(payload, seed).to_bytes(_CHECKSUM_BYTES, "little")


@dataclass(frozen=True)
class Index:
    shapes: dict[str, Shape]
    blocks: list[Block]

    def to_json(self) -> bytes:
        kind_of = {shape_type: kind for kind, shape_type in _KINDS.items()}
        tensors = {name: {"kind": kind_of[type(shape)], **asdict(shape)} for name, shape in self.shapes.items()}
        return json.dumps({"tensors": tensors, "blocks": [astuple(block) for block in self.blocks]}).encode()

    @staticmethod
    def from_json(text: bytes) -> "Index":
        fields = json.loads(text)
        shapes = {name: _KINDS[shape.pop("kind")](**shape) for name, shape in fields["tensors"].items()}
        return Index(shapes, [Block(*block) for block in fields["blocks"]])

    @property
    def stored_size(self) -> int:
        return sum(block.stored_size for block in self.blocks)

    @cached_property
    def _positions(self) -> dict[Block, int]:
        sizes = (block.stored_size for block in self.blocks)
        return dict(zip(self.blocks, accumulate(sizes, initial=0), strict=False))

    def read(self, file: StoredFile, block: Block) -> memoryview:
        stored = memoryview(file.read(self._positions[block], block.stored_size))
        if not block.is_intact(stored):
            raise DamagedError(block.tensor)
        return stored[: block.size]

    def holds(self, file: StoredFile, block: Block) -> bool:
        try:
            self.read(file, block)
        except DamagedError:
            return False
        return True

    def write(self, file: StoredFile, block: Block, payload: Bytes) -> None:
        if len(payload) != block.size:
            raise ValueError(f"{block.tensor} has the wrong shape")
        file.write(self._positions[block], payload)
        file.write(self._positions[block] + block.size, block.checksum(payload))
