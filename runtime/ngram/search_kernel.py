"""The likeliest endings of a line."""

import cython
from cython.cimports.runtime.kernels.top_kernel import TopK
from cython.cimports.runtime.ngram.reader_kernel import Reader
from cython.cimports.runtime.ngram.structs import Branch, Step

from formats.ngram import UNIFORM_SHARE

NEWLINE = 10
MAX_ENDING_BYTES = 100
# A byte that is less likely than this, where it stands, is not tried.
UNLIKELY = 1e-3
BRANCHES_PER_STEP = 12


class EndingSearch:
    """Follows the likeliest open branch by its likeliest bytes to a newline, until none can enter the best.

    It stops sooner if it runs out of steps. As every descent ends in a whole line, it has answers even then.
    """

    def __init__(self, reader: Reader, max_steps: int) -> None:
        self.reader, self.best = reader, TopK()
        self.max_steps, self.step_count, self.branch_count = max_steps, 0, 0
        self.memory = bytearray(max_steps * (cython.sizeof(Step) + BRANCHES_PER_STEP * cython.sizeof(Branch)))
        self.steps = cython.cast(cython.pointer[Step], cython.cast(cython.p_char, self.memory))
        self.branches = cython.cast(cython.pointer[Branch], self.steps + self.max_steps)

    def run(self, limit: int, floor: float) -> list[tuple[bytes, float]]:
        """The best endings with a probability of `floor` or more, from where the reader stands."""
        self.best.reserve(limit)
        with cython.nogil:
            self.best.reset(limit, floor)
            self._descend(Branch(1, -1, 0))
            while self.branch_count and self.step_count < self.max_steps:
                branch = self._take_likeliest(0)
                if branch.probability < self.best.floor:
                    break
                self._descend(branch)
            self.best.sort()
        return [(self._ending(self.best.slot(at)), self.best.scores[at]) for at in range(self.best.size)]

    def _descend(self, branch: Branch) -> None:
        probabilities = cython.address(self.reader.probabilities[0])
        for _ in range(min(MAX_ENDING_BYTES, self.max_steps - self.step_count)):
            if branch.parent >= 0:
                self.reader.resume(cython.address(self.steps[branch.parent].position), branch.byte)
            step = self.step_count
            self.step_count += 1
            self.steps[step].branch, self.steps[step].position = branch, self.reader.here[0]
            # A byte with no counts gets one part in 256 of the base's share and of the uniform share.
            unseen = (self.reader.predict(1.0 / 256) + UNIFORM_SHARE) / 255
            if probabilities[NEWLINE] > unseen:
                self.best.offer(branch.probability * probabilities[NEWLINE], step, step)
            first = self.branch_count
            least = max(UNLIKELY, unseen, self.best.floor / branch.probability)
            for byte in range(32, 256):
                if probabilities[byte] >= least and self.branch_count < self.max_steps * BRANCHES_PER_STEP:
                    probability = branch.probability * probabilities[byte]
                    self.branches[self.branch_count] = Branch(probability, step, byte)
                    self.branch_count += 1
            if self.branch_count == first or probabilities[NEWLINE] > 0.5:
                return
            branch = self._take_likeliest(first)

    def _take_likeliest(self, first: int) -> Branch:
        chosen, highest = first, 0.0
        for index in range(first, self.branch_count):
            if self.branches[index].probability > highest:
                chosen, highest = index, self.branches[index].probability
        branch = self.branches[chosen]
        self.branch_count -= 1
        self.branches[chosen] = self.branches[self.branch_count]
        return branch

    def _ending(self, step: int) -> bytes:
        backwards = bytearray()
        while step:
            backwards.append(self.steps[step].branch.byte)
            step = self.steps[step].branch.parent
        return bytes(backwards[::-1])
