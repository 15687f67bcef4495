"""A pytest plugin for `--dist loadgroup`: which tests share a worker, and which start first.

Left alone, xdist starts with the files that have most tests. Those with one or two long ones then
come last, and one worker runs them while the other has nothing to do.
"""

import pytest

SLOWEST_FIRST = (
    "end_to_end",
    "engines",
    "features",
    "models",
    "prediction",
    "live",
    "deploy",
    "lake",
    "report",
    "weather",
    "gold",
    "reading",
)


def rank(item):
    ranks = (n for n, name in enumerate(SLOWEST_FIRST) if item.nodeid.startswith(f"tests/{name}/"))
    return next(ranks, len(SLOWEST_FIRST))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file stays on one worker. So do all that use `trained`, which each worker would build."""

    def part(item):
        return item.path, bool(item.get_closest_marker("heavy"))

    with_models = {part(item) for item in items if "trained" in item.fixturenames}
    for item in items:
        group = "trained" if part(item) in with_models else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))
    items.sort(key=rank)
