cimport cython

cdef int _forks

@cython.final
cdef class ReadWriteLock:
    cdef list readers, deferred
    cdef object writer, turn
    cdef int forks

    cdef object _thread(self)
    cdef int _catch_up(self, object thread) except -1
