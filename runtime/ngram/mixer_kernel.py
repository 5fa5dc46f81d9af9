# build: wide
"""Hierarchical Dirichlet mixing: each context's posterior is the prior of the next longer one.

A stage's parameters are products of fitted factors, from rows that features of the context choose. The
byte being scored chooses nothing, so probabilities sum to 1. Only +, -, * and / are used, in a fixed order,
so every machine computes the same bits.
"""

import cython
from cython.cimports.libc.string import memset
from cython.cimports.runtime.ngram.structs import (
    CACHE,
    CONCENTRATION,
    FACTORS,
    MAX_ROWS,
    ORDER,
    OWN_ROWS,
    PHRASE,
    RECENCY,
    TABLE,
    Context,
    Contexts,
    Node,
    Position,
    Source,
    Stage,
)
from cython.cimports.runtime.ngram.table_kernel import Table

from formats import ngram
from formats.errors import FormatError

LEVELS = cython.declare(cython.uchar[64], list(ngram.LEVELS))
WORD_CLASSES = cython.declare(cython.uint, ngram.WORD_CLASSES)
FIXED_ROWS = OWN_ROWS * ngram.GROUP_ROWS
ADAPTIVE_ROWS = (PHRASE + 1) * MAX_ROWS * ngram.GROUP_ROWS


@cython.final
@cython.cclass
class Mixer:
    def __init__(self, factors: cython.const[cython.float][::1], adapt: bool) -> None:
        found, rows = len(factors) // FACTORS, ADAPTIVE_ROWS if adapt else FIXED_ROWS
        if found != rows:
            raise FormatError(f"the n-gram model has {found} rows of factors; expected {rows}")
        self.factors = factors
        self.rows_per_stage = MAX_ROWS if adapt else OWN_ROWS

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def weigh(
        self,
        position: cython.pointer[Position],
        cache: cython.pointer[Contexts],
        phrases: cython.pointer[Contexts],
        misses: cython.int,
    ) -> cython.void:
        """Set up the stages: at each length the table and then the cache, and above them all the phrases.

        :param misses: a bit for each of the last 16 bytes, set if it was unlikely.
        """
        table: cython.pointer[Contexts] = cython.address(position.contexts)
        factors: cython.p_const_float = cython.address(self.factors[0])
        stages: cython.pointer[Stage] = self.stages
        word: cython.int = 0
        while word < 7 and position.classes >> 4 * word & 7 < WORD_CLASSES:
            word += 1
        index: cython.int
        if self.rows_per_stage == OWN_ROWS:
            self.size = table.depth
            for index in range(self.size):
                _choose_own_rows(stages + index, TABLE, table, index, position.classes, word)
                _multiply(stages + index, factors, OWN_ROWS)
        else:
            self.size = _interleave(stages, position, cache, phrases, word, misses)
            for index in range(self.size):
                _multiply(stages + index, factors, MAX_ROWS)
        for index in range(self.size):  # apart, so that the compiler vectorises the products
            _resolve(stages + index)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def probability(self, byte: cython.uchar, base: cython.double) -> cython.double:
        """Of the byte that the sources have just looked up, given its probability under the lowest order."""
        index: cython.int
        for index in range(self.size):
            stage: cython.pointer[Stage] = cython.address(self.stages[index])
            stage.prior = base
            base = (_evidence(stage, byte, stage.context.count) + stage.passed * base) * stage.scale
        return base

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def spread(
        self, table: Table, nodes: cython.pointer[Node], probabilities: cython.p_double
    ) -> cython.double:
        """Write what the counts give each of the 256 bytes, and return the share left for the base."""
        memset(probabilities, 0, 256 * cython.sizeof(cython.double))
        share: cython.double = 1
        index: cython.int
        entry: cython.int
        byte: cython.int
        for index in range(self.size - 1, -1, -1):
            stage: Stage = self.stages[index]
            context: cython.pointer[Context] = stage.context
            share *= stage.scale
            if stage.source == TABLE:
                for entry in range(context.first, context.first + context.degree):
                    byte = table.grams[entry].symbol
                    count: cython.int = table.tallies[table.grams[entry].mark] & 0xFFFF
                    probabilities[byte] += share * _evidence(cython.address(stage), byte, count)
            elif stage.source == CACHE:
                entry = context.first
                while entry:
                    byte = nodes[entry].symbol
                    probabilities[byte] += share * _evidence(cython.address(stage), byte, nodes[entry].count)
                    entry = nodes[entry].sibling
            else:
                probabilities[context.latest] += share * _evidence(cython.address(stage), context.latest, 1)
            share *= stage.passed
        return share


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _interleave(
    stages: cython.pointer[Stage],
    position: cython.pointer[Position],
    cache: cython.pointer[Contexts],
    phrases: cython.pointer[Contexts],
    word: cython.int,
    misses: cython.int,
) -> cython.int:
    """Choose the stages of all three sources. Two more rows tell each what the others know."""
    table: cython.pointer[Contexts] = cython.address(position.contexts)
    stage: cython.pointer[Stage] = stages
    surprise: cython.int = (misses & 1) + 2 * (misses & 0xE != 0) + 4 * (misses & 0xFFF0 != 0)
    lead: cython.int = min(max(cache.depth - table.depth + 8, 0), 15)
    length: cython.int
    for length in range(max(table.depth, cache.depth)):
        table_reach: cython.int = _level(max(table.depth - length, 0))
        cache_reach: cython.int = _level(max(cache.depth - length, 0))
        if table_reach:
            _choose_own_rows(stage, TABLE, table, length, position.classes, word)
            stage.rows[3] = _row(
                TABLE, 3, length, _level(cache.at[length].total) if cache_reach else 0, cache_reach
            )
            stage.rows[4] = _row(TABLE, 4, lead, table_reach, surprise)
            stage += 1
        if cache_reach:
            _choose_own_rows(stage, CACHE, cache, length, position.classes, word)
            total: cython.int = _level(table.at[length].total) if table_reach else 0
            degree: cython.int = _level(table.at[length].degree) if table_reach else 0
            stage.rows[3] = _row(CACHE, 3, 2 * table_reach + (cache.at[length].degree == 1), total, degree)
            stage.rows[4] = _row(CACHE, 4, lead, cache_reach, surprise)
            stage += 1
    longest: cython.pointer[Context] = cython.address(cache.at[max(cache.depth - 1, 0)])
    for length in range(phrases.depth):
        _choose_own_rows(stage, PHRASE, phrases, length, position.classes, word)
        kind: cython.int = 2 * stage.context.first + (stage.context.latest == longest.latest)
        stage.rows[3] = _row(PHRASE, 3, kind, _level(longest.degree), _level(longest.total))
        stage.rows[4] = _row(PHRASE, 4, kind, _level(ORDER - table.depth), surprise)
        stage += 1
    return cython.cast(cython.int, stage - stages)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _choose_own_rows(
    stage: cython.pointer[Stage],
    source: Source,
    own: cython.pointer[Contexts],
    length: cython.int,
    classes: cython.ulonglong,
    word: cython.int,
) -> cython.void:
    context: cython.pointer[Context] = cython.address(own.at[length])
    stage.context, stage.source = context, source
    degree: cython.int = _level(context.degree)
    longer: cython.int = own.depth - 1 - length
    longer_degree: cython.int = _level(own.at[length + (longer > 0)].degree)
    oldest: cython.int = classes >> 4 * max(length - 1, 0) & 7
    stage.rows[0] = _row(source, 0, length, degree, _level(context.total - context.degree))
    stage.rows[1] = _row(source, 1, longer, degree, longer_degree)
    stage.rows[2] = _row(source, 2, length, word, oldest)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _multiply(stage: cython.pointer[Stage], factors: cython.p_const_float, rows: cython.int) -> cython.void:
    product = cython.declare(cython.float[FACTORS])
    factor: cython.int
    row: cython.int
    for factor in range(FACTORS):
        product[factor] = 1
    for row in range(rows):
        values: cython.p_const_float = factors + stage.rows[row]
        for factor in range(FACTORS):
            product[factor] *= values[factor]
    for factor in range(FACTORS):
        stage.factors[factor] = product[factor]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _resolve(stage: cython.pointer[Stage]) -> cython.void:
    product: cython.p_float = stage.factors
    factor: cython.int
    # Odds become a share of the count, so a discount never exceeds it.
    one: cython.float = 1
    for factor in range(1, 4):
        stage.discounts[factor] = product[factor] / (one + product[factor]) * factor
    context: cython.pointer[Context] = stage.context
    stage.recency = product[RECENCY] * ((context.latest >= 0) & (context.degree > 1))
    stage.passed = (
        product[CONCENTRATION]
        + stage.discounts[1] * context.ones
        + stage.discounts[2] * context.twos
        + stage.discounts[3] * (context.degree - context.ones - context.twos)
    )
    stage.scale = one / (context.total + product[CONCENTRATION] + stage.recency)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _evidence(stage: cython.pointer[Stage], byte: cython.int, count: cython.int) -> cython.double:
    return count - stage.discounts[min(count, 3)] + stage.recency * (byte == stage.context.latest)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _level(number: cython.int) -> cython.int:
    return LEVELS[min(number, 63)]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _row(source: Source, group: cython.int, a: cython.int, b: cython.int, c: cython.int) -> cython.int:
    """Where a row's factors start. A group is indexed by three features: one below 16 and two below 8."""
    return ((((source * MAX_ROWS + group) * 16 + a) * 8 + b) * 8 + c) * FACTORS
