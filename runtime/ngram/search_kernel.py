"""The likeliest endings of a line."""

import cython
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.ngram.reader_kernel import Reader
from cython.cimports.runtime.ngram.structs import Branch, Step

from formats import ngram

RESERVE = cython.declare(cython.double, ngram.RESERVE)
NEWLINE = cython.declare(cython.int, 10)
MAX_ENDING_BYTES = cython.declare(cython.int, 100)
# A byte that is less likely than this, where it stands, is not tried.
UNLIKELY = cython.declare(cython.double, 1e-3)
BRANCHES_PER_STEP = cython.declare(cython.int, 12)


@cython.final
@cython.cclass
class EndingSearch:
    """Follows the likeliest open branch by its likeliest bytes to a newline, until none can enter the best.

    It stops sooner if it runs out of steps. As every descent ends in a whole line, it has answers even then.
    """

    reader: Reader
    best: TopK
    memory: bytearray
    steps: cython.pointer[Step]
    branches: cython.pointer[Branch]
    max_steps: cython.int
    step_count: cython.int
    branch_count: cython.int

    def __init__(self, reader: Reader, max_steps: int) -> None:
        self.reader = reader
        self.best = TopK()
        self.max_steps = max_steps
        self.memory = bytearray(max_steps * (cython.sizeof(Step) + BRANCHES_PER_STEP * cython.sizeof(Branch)))
        self.steps = cython.cast(cython.pointer[Step], cython.cast(cython.p_char, self.memory))
        self.branches = cython.cast(cython.pointer[Branch], self.steps + self.max_steps)

    def run(self, limit: cython.int, floor: cython.double) -> list[tuple[bytes, float]]:
        """The best endings with a probability of `floor` or more, from where the reader stands."""
        self.best.reserve(limit)
        with cython.nogil:
            self.best.reset(limit, floor)
            self._descend(Branch(1, -1, 0))
            while self.branch_count and self.step_count < self.max_steps:
                branch: Branch = self._take_likeliest(0)
                if branch.probability < self.best.floor:
                    break
                self._descend(branch)
            self.best.sort()
        return [
            (self._ending(self.best.slot(index)), self.best.scores[index]) for index in range(self.best.size)
        ]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _descend(self, branch: Branch) -> cython.void:
        probabilities = cython.declare(cython.double[256])
        byte: cython.int
        _: cython.int
        for _ in range(min(MAX_ENDING_BYTES, self.max_steps - self.step_count)):
            if branch.parent >= 0:
                self.reader.resume(cython.address(self.steps[branch.parent].position), branch.byte)
            step: cython.int = self.step_count
            self.step_count += 1
            self.steps[step].branch, self.steps[step].position = branch, self.reader.here[0]
            # A byte with no counts gets one part in 256 of the base's share and of the reserve.
            unseen: cython.double = (self.reader.predict(probabilities, 1.0 / 256) + RESERVE) / 255
            if probabilities[NEWLINE] > unseen:
                self.best.offer(branch.probability * probabilities[NEWLINE], step, step)
            first: cython.int = self.branch_count
            least: cython.double = max(UNLIKELY, unseen, self.best.floor / branch.probability)
            for byte in range(32, 256):
                if probabilities[byte] >= least and self.branch_count < self.max_steps * BRANCHES_PER_STEP:
                    self.branches[self.branch_count] = Branch(
                        branch.probability * probabilities[byte], step, byte
                    )
                    self.branch_count += 1
            if self.branch_count == first or probabilities[NEWLINE] > 0.5:
                return
            branch = self._take_likeliest(first)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _take_likeliest(self, first: cython.int) -> Branch:
        chosen: cython.int = first
        highest: cython.double = 0
        index: cython.int
        for index in range(first, self.branch_count):
            if self.branches[index].probability > highest:
                chosen, highest = index, self.branches[index].probability
        branch: Branch = self.branches[chosen]
        self.branch_count -= 1
        self.branches[chosen] = self.branches[self.branch_count]
        return branch

    @cython.cfunc
    def _ending(self, step: cython.int) -> bytes:
        backwards = bytearray()
        while step:
            backwards.append(self.steps[step].branch.byte)
            step = self.steps[step].branch.parent
        return bytes(backwards[::-1])
