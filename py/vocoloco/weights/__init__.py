"""From a publisher's files to GPU buffers: catalogue, download, conversion and the cache. Internal."""
