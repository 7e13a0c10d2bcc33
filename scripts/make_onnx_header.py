"""Writes the table of where a catalogued ONNX file's tensors lie, by which the page converts it as it arrives.

python scripts/make_onnx_header.py kokoro
"""

import asyncio
import json
import sys
from functools import partial

from vocoloco.hosts.native.hub import HubSource
from vocoloco.storage.assets import PACKAGE
from vocoloco.types.progress import ignore
from vocoloco.weights.catalogue import CatalogueEntry, entry_named
from vocoloco.weights.readers import onnx
from vocoloco.weights.readers.header import header_to_json


async def header_text(entry: CatalogueEntry, path: str) -> str:
    source = HubSource(entry)
    header = await onnx.read_header(partial(source.read, path, on_bytes=ignore), await source.size(path) or 0)
    # A weight that has been named after its bias need not be listed under its old name too.
    latest = {span: name for name, span in header.items()}
    tensors = json.loads(header_to_json({name: span for span, name in sorted(latest.items())}))
    return "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(span)}" for name, span in tensors.items()) + "\n}\n"


if __name__ == "__main__":
    named = entry_named(sys.argv[1])
    for file, pin in named.files.items():
        if pin.header:
            (PACKAGE / pin.header).write_text(asyncio.run(header_text(named, file)))
