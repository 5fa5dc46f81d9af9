# The C compiler's own bit counts: one instruction each in a wide build. setup.py gives MSVC's names for them.
cdef extern from *:
    int count_ones "__builtin_popcountll" (unsigned long long bits) noexcept nogil
    int lowest_one "__builtin_ctzll" (unsigned long long bits) noexcept nogil
