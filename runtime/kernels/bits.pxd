# The C compiler's own operations: one instruction each in a wide build. setup.py gives MSVC's names for them.
cdef extern from * nogil:
    int count_ones "__builtin_popcountll" (unsigned long long bits) noexcept
    int lowest_one "__builtin_ctzll" (unsigned long long bits) noexcept
    void prefetch "__builtin_prefetch" (const void* address) noexcept
    const int VECTOR_BYTES "__BIGGEST_ALIGNMENT__"  # 64 in the AVX-512 build, whose vectors can count bits
