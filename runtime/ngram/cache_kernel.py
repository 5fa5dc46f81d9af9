# mypy: no-warn-return-any
"""Counts of the text read so far: an exact trie, with the successors of each context in a linked list."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.kernels.bits import prefetch
from cython.cimports.runtime.ngram.structs import ORDER, Contexts, Node

from runtime.kernels.buffers import untouched, zeros

MULTIPLIER = 0x9E3779B97F4A7C15
MAX_COUNT = 255


class OnlineCache:
    """Node 0 is the empty context, so 0 also ends a list. `path` holds the current context of each length.

    Lists are slow to search, so every successor but the eldest is also in a hash table, by context and byte.
    """

    def __init__(self, capacity: int) -> None:
        self.memory = untouched("B", capacity * cython.sizeof(Node))
        self.nodes = cython.cast(cython.pointer[Node], cython.address(self.memory[0]))
        self.index = untouched("Q", 1 << (capacity - 1).bit_length() - 1)
        self.path, self.found = zeros("i", ORDER), zeros("i", ORDER)
        self.capacity, self.indexed = capacity, 0
        self.clear()

    def clear(self) -> None:
        memset(self.nodes, 0, cython.sizeof(Node))
        if self.indexed:
            self.index[:] = 0
        self.size, self.indexed = 1, 0
        self.rewind()

    def rewind(self) -> None:
        self.depth = 1

    def is_full(self) -> bool:
        return self.size + ORDER > self.capacity or self.indexed + ORDER > self.capacity * 3 // 8

    def describe(self, contexts: Contexts) -> None:
        contexts.depth = 0
        while contexts.depth < self.depth:
            node = self.nodes + self.path[contexts.depth]
            if node.total == 0:
                break
            context = contexts.at + contexts.depth
            context.total, context.degree = node.total, node.degree
            context.ones, context.twos = node.ones, node.twos
            context.first, context.latest = node.child, node.latest
            contexts.depth += 1

    def find(self, byte: int) -> None:
        """Set `found` to the byte's node under each context, made if it is new."""
        for length in range(self.depth):
            parent = self.nodes + self.path[length]
            parent.latest = byte
            if not parent.child:
                parent.child = self._new_node(byte, 0)
            eldest = self.nodes + parent.child
            self.found[length] = parent.child
            if eldest.symbol != byte:
                key = self.path[length] << 8 | byte
                slot = self._slot(key)
                while self.index[slot] and self.index[slot] >> 32 != key:
                    slot = (slot + 1) & (self.index.shape[0] - 1)
                if not self.index[slot]:
                    eldest.sibling = self._new_node(byte, eldest.sibling)
                    self.index[slot] = key << 32 | eldest.sibling
                    self.indexed += 1
                self.found[length] = self.index[slot] & 0x7FFFFFFF
                prefetch(self.nodes + self.found[length])

    def expect(self, byte: int) -> None:
        """Start to fetch what `find` will need."""
        for length in range(self.depth):
            if self.nodes[self.path[length]].degree > 1:
                prefetch(cython.address(self.index[self._slot(self.path[length] << 8 | byte)]))

    def change(self, step: int) -> None:
        """Count the byte found (1) or take it back (-1). A shorter n-gram counts its distinct longer ones."""
        for length in range(self.depth - 1, -1, -1):
            parent, node = self.nodes + self.path[length], self.nodes + self.found[length]
            old, new = node.count, node.count + step
            if not 0 <= new <= MAX_COUNT:
                break
            node.count = new
            parent.total += step
            parent.degree += (old == 0) - (new == 0)
            parent.ones += (new == 1) - (old == 1)
            parent.twos += (new == 2) - (old == 2)
            if old and new:
                break

    def advance(self, contexts: Contexts) -> None:
        """Note the counts that the byte found had in `contexts`, then count it and move past it."""
        for length in range(contexts.depth):
            contexts.at[length].count = self.nodes[self.found[length]].count
        self.change(1)
        self.depth = min(self.depth + 1, ORDER)
        for length in range(1, self.depth):
            self.path[length] = self.found[length - 1]
            prefetch(self.nodes + self.nodes[self.path[length]].child)

    def _slot(self, key: int) -> int:
        return key * MULTIPLIER >> 40 & (self.index.shape[0] - 1)

    def _new_node(self, byte: int, sibling: int) -> int:
        memset(self.nodes + self.size, 0, cython.sizeof(Node))
        self.nodes[self.size].symbol, self.nodes[self.size].sibling = byte, sibling
        self.size += 1
        return self.size - 1
