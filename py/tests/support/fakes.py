"""Stand-ins at the engine's seams, so that a test need not reach inside it."""

from collections import Counter
from dataclasses import replace

from vocoloco.hosts.native.host import NativeHost


class WatchedDevice:
    """A `Device` that counts its `calls` and passes them on. It can describe another adapter."""

    def __init__(self, device, **adapter):
        self._device, self._pipelines = device, {}
        self.adapter, self.waiting, self.calls = replace(device.adapter, **adapter), device.waiting, Counter()

    def __getattr__(self, name):
        method = getattr(self._device, name)

        def counted(*arguments, **options):
            self.calls[name] += 1
            return method(*arguments, **options)

        return counted

    async def compile(self, source, access):
        """Once, however many a `Gpu` asks: a software adapter takes up to seconds for each."""
        if source not in self._pipelines:
            self._pipelines[source] = await self._device.compile(source, access)
        return self._pipelines[source]


class HostWith(NativeHost):
    """This machine, with a given `Device`. It can pass for a phone."""

    def __init__(self, device, models_dir=None, *, is_small=False):
        super().__init__(models_dir)
        self._device, self.is_small = device, is_small

    async def open_device(self):
        return self._device


class WatchedSource:
    """A `Source` that adds the size of each read past a checkpoint's header to `sizes`."""

    def __init__(self, source, sizes):
        self._source, self._sizes = source, sizes
        self.is_remote, self.size = source.is_remote, source.size

    async def read(self, path, start, stop, on_bytes, until=None):
        if start > 8:
            self._sizes.append(stop - start)
        return await self._source.read(path, start, stop, on_bytes)
