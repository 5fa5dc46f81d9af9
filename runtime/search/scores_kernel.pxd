cimport cython

@cython.locals(scores=list, total=double)
cpdef list weigh(const float[::1] rows, const double[::1] coefficients)
