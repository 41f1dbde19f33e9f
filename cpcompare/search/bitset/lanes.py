"""The vector step of the search on small models, where all domains lie side by side in lanes of equal width.

A row is `words` words of domains, then as many of ranks. A lane's rank is its variable's index while the variable is
free, and all ones after. A domain's size goes above its rank in a key, so one minimum finds both an emptied domain
and the smallest one, with ties to the first.
"""

from functools import partial, reduce
from typing import Any

from llvmlite import ir

from cpcompare.search.native.bits import signed
from cpcompare.search.native.jit import cgutils, primitive
from cpcompare.search.native.records import WORD, Array

NARROWEST_LANE = 16
LANE_WIDTHS = {NARROWEST_LANE: "h", 32: "i", 64: "q"}  # each with its letter in `struct`
CHUNK_WORDS = 4  # rows are padded to whole chunks, which are one AVX2 register or two NEON ones
RANK_BITS = 10
RANK = (1 << RANK_BITS) - 1


def _intrinsic(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    vector = vectors[0].type
    signature = ir.FunctionType(result, [vector] * len(vectors))
    full_name = f"llvm.{name}.v{vector.count}i{vector.element.width}"
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, full_name), vectors)


def _chunk(builder: Any, vector: Any, row: Any, *offsets: Any) -> Any:
    return builder.bitcast(builder.gep(row, [reduce(builder.add, offsets)]), vector.as_pointer())


def _emit_narrow(builder: Any, memory: Any, source: Any, target: Any, masks: Any, at: Any, *rest: Any) -> Any:
    words, width, variable = rest
    rows = [builder.gep(memory, [source]), builder.gep(memory, [target]), builder.gep(masks, [at])]
    key = cgutils.alloca_once(builder, WORD)
    done = builder.append_basic_block()
    for bits in LANE_WIDTHS:
        with builder.if_then(builder.icmp_signed("==", width, WORD(bits)), likely=True):
            builder.store(_emit_for_width(builder, ir.IntType(bits), rows, words, variable), key)
            builder.branch(done)
    builder.unreachable()
    builder.position_at_end(done)
    return builder.load(key)


def _emit_for_width(builder: Any, lane: Any, rows: list[Any], words: Any, variable: Any) -> Any:
    vector = ir.VectorType(lane, CHUNK_WORDS * 64 // lane.width)
    source, target, mask = rows
    llvm, chunk = partial(_intrinsic, builder), partial(_chunk, builder, vector)

    def keys_of_chunk(word: Any) -> Any:
        domains = builder.and_(builder.load(chunk(source, word), align=8), builder.load(chunk(mask, word), align=8))
        ranks = builder.load(chunk(source, words, word), align=8)
        ranks = builder.or_(ranks, builder.sext(builder.icmp_unsigned("==", ranks, assigned), vector))
        builder.store(domains, chunk(target, word), align=8)
        builder.store(ranks, chunk(target, words, word), align=8)
        return builder.or_(builder.shl(llvm("ctpop", vector, domains), vector([RANK_BITS] * vector.count)), ranks)

    in_first_lane = builder.insert_element(vector(None), builder.trunc(variable, lane), ir.IntType(32)(0))
    assigned = builder.shuffle_vector(in_first_lane, vector(None), ir.VectorType(ir.IntType(32), vector.count)(None))
    least = cgutils.alloca_once_value(builder, keys_of_chunk(WORD(0)))
    with cgutils.for_range_slice(builder, WORD(CHUNK_WORDS), words, WORD(CHUNK_WORDS), WORD) as (word, _):
        builder.store(llvm("umin", vector, builder.load(least), keys_of_chunk(word)), least)
    return builder.sext(llvm("vector.reduce.umin", lane, builder.load(least)), WORD)


@primitive(_emit_narrow)
def narrow(
    memory: Array[int], source: int, target: int, masks: Array[int], at: int, words: int, width: int, variable: int
) -> int:
    """Write the source row, ANDed with a row of masks and with the variable no longer free, as the target row.

    Returns the least key of a free variable, or -1 if none is free.
    """
    ones, keys = 2**width - 1, []
    for word in range(words):
        domains = memory[target + word] = memory[source + word] & masks[at + word]
        ranks = memory[source + words + word]
        for shift in range(0, 64, width):
            rank = ranks >> shift & ones
            if rank == variable:
                ranks |= ones << shift
            elif rank != ones:
                keys.append((domains >> shift & ones).bit_count() << RANK_BITS | rank)
        memory[target + words + word] = signed(ranks)
    return min(keys, default=-1)


def _emit_and_counting(builder: Any, memory: Any, source: Any, target: Any, masks: Any, at: Any) -> Any:
    vector = ir.VectorType(ir.IntType(16), CHUNK_WORDS * 4)
    before = builder.load(_chunk(builder, vector, memory, source), align=8)
    after = builder.and_(before, builder.load(_chunk(builder, vector, masks, at), align=8))
    builder.store(after, _chunk(builder, vector, memory, target), align=8)
    counts = _intrinsic(builder, "ctpop", vector, builder.xor(before, after))
    return builder.zext(_intrinsic(builder, "vector.reduce.add", vector.element, counts), WORD)


@primitive(_emit_and_counting)
def and_counting(memory: Array[int], source: int, target: int, masks: Array[int], at: int) -> int:
    """Write one chunk of a row, ANDed with one of masks, to the target. Returns how many bits that cleared."""
    cleared = 0
    for word in range(CHUNK_WORDS):
        cleared += ((memory[source + word] & ~masks[at + word]) % 2**64).bit_count()
        memory[target + word] = memory[source + word] & masks[at + word]
    return cleared
