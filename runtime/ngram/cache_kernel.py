"""Counts of the text read so far: an exact trie, with the successors of each context in a linked list."""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.ngram.structs import ORDER, Context, Contexts, Node, prefetch

from runtime.kernels.buffers import untouched, zeros

MAX_COUNT = cython.declare(cython.int, 255)


@cython.final
@cython.cclass
class OnlineCache:
    """Node 0 is the empty context, so 0 also ends a list. `path` holds the current context of each length.

    The lists of the two shortest contexts are long, so `shortcuts` finds their nodes directly.
    """

    def __init__(self, capacity: int) -> None:
        self.memory = untouched("B", capacity * cython.sizeof(Node))
        self.nodes = cython.cast(cython.pointer[Node], cython.address(self.memory[0]))
        self.shortcuts = zeros("i", 257 * 256)
        self.capacity = capacity
        self.clear()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def clear(self) -> cython.void:
        memset(self.nodes, 0, cython.sizeof(Node))
        self.shortcuts[:] = 0
        self.size = 1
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
        return self.size + ORDER > self.capacity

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
            if node.degree > 1:
                prefetch(self.nodes + self.nodes[node.child].sibling)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def find(self, byte: cython.uchar, found: cython.p_int) -> cython.void:
        """The byte's node under each context, made if it is new."""
        nodes: cython.pointer[Node] = self.nodes
        length: cython.int
        for length in range(self.depth):
            parent: cython.pointer[Node] = nodes + self.path[length]
            parent.latest = byte
            link: cython.p_int
            if length < 2:
                link = cython.address(self.shortcuts[256 * length * (parent.symbol + 1) + byte])
                if not link[0]:
                    link[0] = self._add_child(parent, byte)
                found[length] = link[0]
                continue
            link = cython.address(parent.child)
            while link[0] and nodes[link[0]].symbol != byte:
                link = cython.address(nodes[link[0]].sibling)
            node: cython.int = link[0]
            if node:  # to the front, where it will be found sooner
                link[0] = nodes[node].sibling
                nodes[node].sibling, parent.child = parent.child, node
                prefetch(nodes + nodes[node].child)
            found[length] = node if node else self._add_child(parent, byte)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _add_child(self, parent: cython.pointer[Node], byte: cython.uchar) -> cython.int:
        node: cython.pointer[Node] = self.nodes + self.size
        memset(node, 0, cython.sizeof(Node))
        node.symbol, node.sibling, parent.child = byte, parent.child, self.size
        self.size += 1
        return parent.child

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
