"""The order of the files, and which of them must share a worker."""

import pytest

# These use `shared_tab`, in this order: the first needs a browser that has stored nothing.
_IN_THE_SHARED_TAB = [
    f"test_{name}.py"
    for name in (
        "studio",
        "embedding",
        "narrating",
        "transcribing",
        "dubbing",
        "interview",
        "losing_nothing",
        "audiobook",
    )
]
# These need kernels that the shared tab compiles, and by then find them in Mesa's cache.
_LAST_IN_THE_BROWSER = ["test_devices.py", "test_offline.py"]


def schedule(items):
    """The browser's files come first, since Playwright must have closed before a native test calls asyncio.run."""
    items.sort(key=_place)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(_group(item)))


def _place(item):
    name = item.path.name
    if item.path.parent.name != "e2e":
        return 3, 0
    if name in _IN_THE_SHARED_TAB:
        return 0, _IN_THE_SHARED_TAB.index(name)
    return 2 if name in _LAST_IN_THE_BROWSER else 1, 0


def _group(item):
    folder = item.path.parent.name
    if folder == "e2e" and item.path.name in _IN_THE_SHARED_TAB:
        return "shared-tab"
    return folder if folder == "api" else f"{folder}-{item.path.stem}"  # the API's tests share a server
