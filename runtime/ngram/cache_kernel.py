"""Counts of the text read so far: an exact trie, with the successors of each context in a linked list."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.ngram.structs import ORDER, Context, Contexts, Node, prefetch

from runtime.kernels.buffers import untouched

MULTIPLIER = cython.declare(cython.ulonglong, 0x9E3779B97F4A7C15)
MAX_COUNT = cython.declare(cython.int, 255)


@cython.final
@cython.cclass
class OnlineCache:
    """Node 0 is the empty context, so 0 also ends a list. `path` holds the current context of each length.

    Lists are slow to search, so every successor but the eldest is also in a hash table, by context and byte.
    """

    def __init__(self, capacity: int) -> None:
        self.memory = untouched("B", capacity * cython.sizeof(Node))
        self.nodes = cython.cast(cython.pointer[Node], cython.address(self.memory[0]))
        self.index = untouched("Q", 1 << (capacity - 1).bit_length() - 1)
        self.capacity = capacity
        self.indexed = 0
        self.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.void:
        memset(self.nodes, 0, cython.sizeof(Node))
        if self.indexed:
            self.index[:] = 0
        self.size, self.indexed = 1, 0
        self.rewind()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def rewind(self) -> cython.void:
        self.path[0] = 0
        self.depth = 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def is_full(self) -> cython.bint:
        return self.size + ORDER > self.capacity or self.indexed + ORDER > self.capacity * 3 // 8

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def describe(self, contexts: cython.pointer[Contexts]) -> cython.void:
        contexts.depth = 0
        while contexts.depth < self.depth:
            node: cython.pointer[Node] = self.nodes + self.path[contexts.depth]
            if node.total == 0:
                break
            context: cython.pointer[Context] = cython.address(contexts.at[contexts.depth])
            context.total, context.degree = node.total, node.degree
            context.ones, context.twos = node.ones, node.twos
            context.first = node.child
            context.latest = node.latest
            contexts.depth += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, byte: cython.uchar, found: cython.p_int) -> cython.void:
        """The byte's node under each context, made if it is new."""
        length: cython.int
        for length in range(self.depth):
            parent: cython.pointer[Node] = self.nodes + self.path[length]
            parent.latest = byte
            if not parent.child:
                parent.child = self._new_node(byte, 0)
            eldest: cython.pointer[Node] = self.nodes + parent.child
            found[length] = parent.child
            if eldest.symbol != byte:
                key: cython.ulonglong = self.path[length] << 8 | byte
                slot: cython.ulonglong = self._slot(key)
                while self.index[slot] and self.index[slot] >> 32 != key:
                    slot = (slot + 1) & (self.index.shape[0] - 1)
                if not self.index[slot]:
                    eldest.sibling = self._new_node(byte, eldest.sibling)
                    self.index[slot] = key << 32 | eldest.sibling
                    self.indexed += 1
                found[length] = self.index[slot] & 0x7FFFFFFF
                prefetch(self.nodes + found[length])

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def expect(self, byte: cython.uchar) -> cython.void:
        """Start to fetch what `find` will need."""
        length: cython.int
        for length in range(self.depth):
            if self.nodes[self.path[length]].degree > 1:
                prefetch(cython.address(self.index[self._slot(self.path[length] << 8 | byte)]))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _slot(self, key: cython.ulonglong) -> cython.ulonglong:
        return key * MULTIPLIER >> 40 & (self.index.shape[0] - 1)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _new_node(self, byte: cython.uchar, sibling: cython.int) -> cython.int:
        memset(self.nodes + self.size, 0, cython.sizeof(Node))
        self.nodes[self.size].symbol, self.nodes[self.size].sibling = byte, sibling
        self.size += 1
        return self.size - 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def change(self, found: cython.p_const_int, step: cython.int) -> cython.void:
        """Count a byte (1) or take it back (-1). A shorter n-gram counts its distinct longer ones."""
        length: cython.int
        for length in range(self.depth - 1, -1, -1):
            parent: cython.pointer[Node] = self.nodes + self.path[length]
            old: cython.int = self.nodes[found[length]].count
            new: cython.int = old + step
            if not 0 <= new <= MAX_COUNT:
                break
            self.nodes[found[length]].count = new
            parent.total += step
            parent.degree += (old == 0) - (new == 0)
            parent.ones += (new == 1) - (old == 1)
            parent.twos += (new == 2) - (old == 2)
            if old and new:
                break

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def advance(self, found: cython.p_const_int) -> cython.void:
        self.depth = min(self.depth + 1, ORDER)
        length: cython.int
        for length in range(1, self.depth):
            self.path[length] = found[length - 1]
            prefetch(self.nodes + self.nodes[found[length - 1]].child)
