"""The last few minutes of a stream, by block number, in fixed memory."""

import numpy as np

from spanperch_core.arrays import Flags, Integers
from spanperch_firmware_bridge.sources import Counts, Run
from spanperch_firmware_bridge.wire import BLOCK_SAMPLES, HISTORY_BLOCKS


class BlockMarks:
    """A set of block numbers that forgets each one `size` blocks later."""

    def __init__(self, size: int) -> None:
        self._numbers = np.full(size, -1, np.int64)

    def add(self, blocks: int | Integers) -> None:
        self._numbers[blocks % len(self._numbers)] = blocks

    def has(self, blocks: Integers) -> Flags:
        held: Flags = self._numbers[blocks % len(self._numbers)] == blocks
        return held

    def __contains__(self, block: int) -> bool:
        return bool(self._numbers[block % len(self._numbers)] == block)


class BlockRing:
    def __init__(self, size: int, samples_per_block: int = BLOCK_SAMPLES) -> None:
        self.marks = BlockMarks(size)
        self._counts = np.zeros((size, samples_per_block, 3), "<i2")

    def put(self, blocks: int | Integers, counts: Counts) -> None:
        self._counts[blocks % len(self._counts)] = counts
        self.marks.add(blocks)

    def get(self, blocks: int | Integers) -> Counts:
        """Meaningless for a block that is not among the `marks`."""
        counts: Counts = self._counts[blocks % len(self._counts)]
        return counts


class History(BlockRing):
    """Cuts a source's runs into whole blocks. A block that lacks any sample is left out."""

    def __init__(self, size: int = HISTORY_BLOCKS) -> None:
        super().__init__(size)
        self.first_block = self.next_block = 0
        self._size = size
        self._partial = Run(0, np.empty((0, 3), np.int16))

    def add(self, run: Run) -> range:
        """The blocks that this run completes."""
        if run.first == self._partial.first + len(self._partial.counts):
            run = Run(self._partial.first, np.concatenate([self._partial.counts, run.counts]))
        first = max(-(-run.first // BLOCK_SAMPLES), self.next_block)
        counts = run.counts[first * BLOCK_SAMPLES - run.first :]
        stop = first + len(counts) // BLOCK_SAMPLES
        whole = (stop - first) * BLOCK_SAMPLES
        self._partial = Run(stop * BLOCK_SAMPLES, counts[whole:])
        if whole:
            self.put(np.arange(first, stop), counts[:whole].reshape(-1, BLOCK_SAMPLES, 3))
            oldest = self.first_block if self.next_block else first
            self.first_block, self.next_block = max(oldest, stop - self._size), stop
        return range(first, stop)
