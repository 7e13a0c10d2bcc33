"""What the page can call. Only engine.py is public; the rest is the studio's, and may change with any build.

A call is a public coroutine that takes a Job and the page's options. Unless it is marked, it waits for
the calls before it, and for any other tab that has the GPU and the models.

Its signature is its only declaration: scripts/write_calls.py turns that into web/calls.d.ts, for tsc. Options are in
camel case in the page. A reply is a plain value, a dataclass or a TypedDict, whose fields keep their spelling.
"""

from collections.abc import Callable
from typing import TypeVar

Call = TypeVar("Call", bound=Callable[..., object])

BESIDE_OTHER_TABS: set[str] = set()
AT_ONCE: set[str] = set()


def beside_other_tabs(call: Call) -> Call:
    """For a call that writes no model and loads none."""
    BESIDE_OTHER_TABS.add(call.__name__)
    return call


def at_once(call: Call) -> Call:
    """For a call that needs no GPU either, such as an edit. It runs while a job does."""
    AT_ONCE.add(call.__name__)
    return call
