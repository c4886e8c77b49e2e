"""How a training tells of its progress, and the notes that both kinds of bridge share."""

from collections.abc import Callable, Iterable, Iterator

# Takes the stage's name and the share of all the work that is done. It may raise, to cancel.
type Progress = Callable[[str, float], None]

NO_BASELINE = "There is no baseline, so the bridge was taken from its drawings."


def unusable_baseline(why: str) -> str:
    return f"The bridge was taken from its drawings, since the baseline could not be fitted. {why}"


def staged[Item](
    items: Iterable[Item], count: int, stage: str, shares: tuple[float, float], progress: Progress
) -> Iterator[Item]:
    """The `count` items of a stage that runs from one share of the work to another."""
    first, last = shares
    progress(stage, first)
    for done, item in enumerate(items, 1):
        yield item
        progress(stage, first + (last - first) * min(done / count, 1))
