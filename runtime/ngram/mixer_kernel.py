# mypy: no-warn-return-any
# build: wide
"""Hierarchical Dirichlet mixing: each context's posterior is the prior of the next longer one.

A stage's parameters are products of fitted factors, from rows that features of the context choose. The
byte being scored chooses nothing, so probabilities sum to 1. Only +, -, * and / are used, in a fixed order,
so every machine computes the same bits.
"""

from typing import Any

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.ngram.structs import (
    CACHE,
    CONCENTRATION,
    FACTORS,
    MAX_ROWS,
    MAX_STAGES,
    ORDER,
    OWN_ROWS,
    PHRASE,
    RECENCY,
    TABLE,
    Contexts,
    Factors,
    Node,
    Position,
    Stage,
)
from cython.cimports.runtime.ngram.table_kernel import Table

from formats import ngram
from formats.errors import FormatError
from formats.ngram import GROUP_ROWS, WORD_CLASSES
from runtime.kernels.buffers import Pointer, zeros

LEVELS = ngram.LEVELS
MARK_COUNTS = ngram.MARK_COUNTS
FIXED_ROWS = OWN_ROWS * GROUP_ROWS
ADAPTIVE_ROWS = (PHRASE + 1) * MAX_ROWS * GROUP_ROWS


class Mixer:
    def __init__(self, factors: Any, adapt: bool) -> None:
        found, rows = len(factors) // FACTORS, ADAPTIVE_ROWS if adapt else FIXED_ROWS
        if found != rows:
            raise FormatError(f"the n-gram model has {found} rows of factors; expected {rows}")
        self.factors = factors
        self.rows_per_stage = MAX_ROWS if adapt else OWN_ROWS
        self.memory = zeros("B", MAX_STAGES * cython.sizeof(Stage))
        self.stages = cython.cast(cython.pointer[Stage], cython.address(self.memory[0]))

    def weigh(self, position: Position, cache: Contexts, phrases: Contexts, misses: int) -> None:
        """Set up the stages: at each length the table and then the cache, and above them all the phrases.

        :param misses: a bit for each of the last 16 bytes, set if it was unlikely.
        """
        table, stages = cython.address(position.contexts), self.stages
        self.classes, self.word = position.classes, 0
        while self.word < 7 and self.classes >> 4 * self.word & 7 < WORD_CLASSES:
            self.word += 1
        if self.rows_per_stage == OWN_ROWS:
            self.size = table.depth
            for index in range(self.size):
                self._choose_own_rows(stages + index, TABLE, table, index)
                self._multiply(stages + index, OWN_ROWS)
        else:
            self.size = self._interleave(table, cache, phrases, misses)
            for index in range(self.size):
                self._multiply(stages + index, MAX_ROWS)
        for index in range(self.size):  # apart, so that the compiler vectorises the products
            self._resolve(stages + index)

    def probability(self, byte: int, base: float) -> float:
        """Of the byte that the sources have just looked up, given its probability under the lowest order."""
        for index in range(self.size):
            stage = self.stages + index
            stage.prior = base
            base = (_evidence(stage, byte, stage.context.count) + stage.passed * base) * stage.scale
        return base

    def spread(self, table: Table, nodes: Node, probabilities: Pointer[float]) -> float:
        """Write what the counts give each of the 256 bytes, and return the share left for the base."""
        memset(probabilities, 0, 256 * cython.sizeof(cython.double))
        share = 1.0
        for index in range(self.size - 1, -1, -1):
            copy = self.stages[index]  # which the writes below cannot alias
            stage, context = cython.address(copy), copy.context
            share *= stage.scale
            if stage.source == TABLE:
                for entry in range(context.first, context.first + context.degree):
                    byte, count = table.grams[entry].symbol, MARK_COUNTS[table.grams[entry].mark]
                    probabilities[byte] += share * _evidence(stage, byte, count)
            elif stage.source == CACHE:
                entry = context.first
                while entry:
                    byte, count = nodes[entry].symbol, nodes[entry].count
                    probabilities[byte] += share * _evidence(stage, byte, count)
                    entry = nodes[entry].sibling
            else:
                probabilities[context.latest] += share * _evidence(stage, context.latest, 1)
            share *= stage.passed
        return share

    def _interleave(self, table: Contexts, cache: Contexts, phrases: Contexts, misses: int) -> int:
        """Choose the stages of all three sources. Two more rows tell each what the others know."""
        stage = self.stages
        surprise = (misses & 1) + 2 * (misses & 0xE != 0) + 4 * (misses & 0xFFF0 != 0)
        lead = min(max(cache.depth - table.depth + 8, 0), 15)
        for length in range(max(table.depth, cache.depth)):
            table_reach = _level(max(table.depth - length, 0))
            cache_reach = _level(max(cache.depth - length, 0))
            if table_reach:
                self._choose_own_rows(stage, TABLE, table, length)
                total = _level(cache.at[length].total) if cache_reach else 0
                stage.rows[3] = _row(TABLE, 3, length, total, cache_reach)
                stage.rows[4] = _row(TABLE, 4, lead, table_reach, surprise)
                stage += 1
            if cache_reach:
                self._choose_own_rows(stage, CACHE, cache, length)
                total = _level(table.at[length].total) if table_reach else 0
                degree = _level(table.at[length].degree) if table_reach else 0
                kind = 2 * table_reach + (cache.at[length].degree == 1)
                stage.rows[3] = _row(CACHE, 3, kind, total, degree)
                stage.rows[4] = _row(CACHE, 4, lead, cache_reach, surprise)
                stage += 1
        longest = cache.at + max(cache.depth - 1, 0)
        for length in range(phrases.depth):
            self._choose_own_rows(stage, PHRASE, phrases, length)
            kind = 2 * stage.context.first + (stage.context.latest == longest.latest)
            stage.rows[3] = _row(PHRASE, 3, kind, _level(longest.degree), _level(longest.total))
            stage.rows[4] = _row(PHRASE, 4, kind, _level(ORDER - table.depth), surprise)
            stage += 1
        return stage - self.stages

    def _choose_own_rows(self, stage: Stage, source: int, own: Contexts, length: int) -> None:
        context = own.at + length
        stage.context, stage.source = context, source
        degree = _level(context.degree)
        longer = own.depth - 1 - length
        oldest = self.classes >> 4 * max(length - 1, 0) & 7
        stage.rows[0] = _row(source, 0, length, degree, _level(context.total - context.degree))
        stage.rows[1] = _row(source, 1, longer, degree, _level(own.at[length + (longer > 0)].degree))
        stage.rows[2] = _row(source, 2, length, self.word, oldest)

    def _multiply(self, stage: Stage, rows: int) -> None:
        factors = cython.cast(cython.pointer[Factors], cython.address(self.factors[0]))
        product = factors[stage.rows[0]]
        for row in range(1, rows):
            for factor in range(FACTORS):
                product.at[factor] *= factors[stage.rows[row]].at[factor]
        stage.factors = product

    def _resolve(self, stage: Stage) -> None:
        product, context = stage.factors.at, stage.context
        one = 1  # a literal would make the arithmetic double
        # Odds become a share of the count, so a discount never exceeds it.
        for factor in range(1, 4):
            stage.discounts[factor] = product[factor] / (one + product[factor]) * factor
        stage.recency = product[RECENCY] * ((context.latest >= 0) & (context.degree > 1))
        stage.passed = (
            product[CONCENTRATION]
            + stage.discounts[1] * context.ones
            + stage.discounts[2] * context.twos
            + stage.discounts[3] * (context.degree - context.ones - context.twos)
        )
        stage.scale = one / (context.total + product[CONCENTRATION] + stage.recency)


def _evidence(stage: Stage, byte: int, count: int) -> float:
    return count - stage.discounts[min(count, 3)] + stage.recency * (byte == stage.context.latest)


def _level(number: int) -> int:
    return LEVELS[min(number, 63)]


def _row(source: int, group: int, a: int, b: int, c: int) -> int:
    """A group of rows is indexed by three features: one below 16 and two below 8."""
    return (((source * MAX_ROWS + group) * 16 + a) * 8 + b) * 8 + c
