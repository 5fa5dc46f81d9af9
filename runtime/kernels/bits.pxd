from libc.string cimport memcpy

# The C compiler's own operations: one instruction each in a wide build. setup.py gives MSVC's names for them.
cdef extern from * nogil:
    int count_ones "__builtin_popcountll" (unsigned long long bits) noexcept
    int lowest_one "__builtin_ctzll" (unsigned long long bits) noexcept
    void prefetch "__builtin_prefetch" (const void* address) noexcept
    const int VECTOR_BYTES "__BIGGEST_ALIGNMENT__"  # 64 in the AVX-512 build, whose vectors can count bits

# A bit for each of 64 bytes that are 0 or 1. The product gathers eight of them in its last byte.
cdef inline unsigned long long as_bits(const unsigned char* flags) noexcept nogil:
    cdef unsigned long long bits = 0, eight = 0
    cdef int first
    for first in range(0, 64, 8):
        memcpy(&eight, flags + first, 8)
        bits |= eight * 0x0102040810204080ULL >> 56 << first
    return bits
