// The tests that every platform runs, as one file. They need only Eigen and Catch2.

#include "core/draw_test.cpp"
#include "hard_inputs_test.cpp"
#include "io/serialize_test.cpp"
#include "nist_test.cpp"
#include "portability_test.cpp"
#include "reference_values_test.cpp"
