# Tests that need compiler flags or tools of their own.

add_executable(real_time real_time.cpp)
target_link_libraries(real_time PRIVATE heap)
target_compile_options(real_time PRIVATE -fno-exceptions -fno-rtti)
add_test(NAME real_time COMMAND real_time)
set_tests_properties(real_time PROPERTIES PASS_REGULAR_EXPRESSION "weights must be finite"
                                          FAIL_REGULAR_EXPRESSION "did not abort")

if(NOT LINBAYES_WITH_ALL_TOOLS)
  return()
endif()

add_executable(fast_math_test fast_math_test.cpp)
target_link_libraries(fast_math_test PRIVATE catch_main)
target_compile_options(fast_math_test PRIVATE -O2 -ffast-math -DNDEBUG)
add_test(NAME fast_math COMMAND fast_math_test)

function(add_misuse_test misuse expected)
  add_test(NAME "misuse: ${misuse}"
           COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DMISUSE=${misuse}
                   "-DINCLUDES=$<TARGET_PROPERTY:real_time,INCLUDE_DIRECTORIES>"
                   -DEXPECTED=${expected} -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cmake)
endfunction()
add_misuse_test(BARE_WEIGHTS "say what the weights mean")
add_misuse_test(BARE_CURVE_WEIGHTS "say what the weights mean")
add_misuse_test(BARE_UPDATE_WEIGHTS "precision_weights_or_count_weights|BareWeights")
add_misuse_test(WRONG_SIZE "RowOf")

add_library(second_unit OBJECT two_units.cpp)
target_compile_options(second_unit PRIVATE -O3 -DUNIT=2)
add_executable(two_units two_units.cpp)
target_compile_options(two_units PRIVATE -O0 -DUNIT=1)
target_link_libraries(two_units PRIVATE second_unit)
add_test(NAME two_units COMMAND two_units)

find_package(OpenMP REQUIRED)
foreach(unit IN ITEMS plain threaded without_exceptions)
  add_library(${unit}_unit OBJECT mixed_flags.cpp)
  target_compile_options(${unit}_unit PRIVATE -O0) # So that nothing is inlined.
  target_compile_definitions(${unit}_unit PRIVATE FIT=fit_${unit} USE=use_${unit})
endforeach()
target_compile_definitions(plain_unit PRIVATE PLAIN)
target_link_libraries(threaded_unit PRIVATE OpenMP::OpenMP_CXX)
target_compile_options(without_exceptions_unit PRIVATE -fno-exceptions)
foreach(order IN ITEMS plain-threaded-without_exceptions threaded-without_exceptions-plain
                       without_exceptions-threaded-plain)
  string(REGEX REPLACE "([a-z_]+)-?" "$<TARGET_OBJECTS:\\1_unit>;" objects ${order})
  add_executable(${order} ${objects})
  target_link_libraries(${order} PRIVATE OpenMP::OpenMP_CXX)
  add_test(NAME "link order: ${order}" COMMAND ${order})
  set_tests_properties("link order: ${order}" PROPERTIES ENVIRONMENT OMP_NUM_THREADS=2)
endforeach()

add_executable(openmp_test openmp_test.cpp)
target_link_libraries(openmp_test PRIVATE catch_main OpenMP::OpenMP_CXX)
add_test(NAME openmp COMMAND openmp_test)

add_executable(mpi_ranks mpi_ranks.cpp)
target_link_libraries(mpi_ranks PRIVATE MPI::MPI_CXX)
foreach(ranks IN ITEMS 1 2 4)
  add_test(NAME "mpi: ${ranks} ranks" COMMAND ${MPIEXEC_EXECUTABLE} -n ${ranks} $<TARGET_FILE:mpi_ranks>)
  set_tests_properties("mpi: ${ranks} ranks" PROPERTIES TIMEOUT 120)
endforeach()

add_executable(shared_reads shared_reads.cpp)
target_compile_options(shared_reads PRIVATE -fsanitize=thread)
target_link_options(shared_reads PRIVATE -fsanitize=thread)
add_test(NAME thread_sanitizer COMMAND shared_reads)

add_executable(fuzz_load fuzz_load.cpp)
target_compile_options(fuzz_load PRIVATE -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
                                         -UNDEBUG)
target_link_options(fuzz_load PRIVATE -fsanitize=fuzzer,address,undefined)
# The fuzzer adds to the first folder, and starts from the models in the others.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/corpus)
add_test(NAME fuzz_load COMMAND fuzz_load -seed=1 -runs=20000 -malloc_limit_mb=256 corpus
                                ${PROJECT_SOURCE_DIR}/tests/io/version_1 ${PROJECT_SOURCE_DIR}/tests/io/version_2)
