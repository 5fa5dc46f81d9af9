# The C compiler's own operations: one instruction each in a wide build. setup.py gives MSVC's names for them.
cdef extern from * nogil:
    int count_ones "__builtin_popcountll" (unsigned long long bits) noexcept
    int lowest_one "__builtin_ctzll" (unsigned long long bits) noexcept
    void prefetch "__builtin_prefetch" (const void* address) noexcept
