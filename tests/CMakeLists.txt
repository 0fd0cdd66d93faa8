find_package(Catch2 REQUIRED)
set(LINBAYES_NIST_DIR /usr/share/gretl/data/nist CACHE PATH "The folder of NIST's StRD .dat files")

if(NOT TARGET Catch2::Catch2WithMain OR Catch2_VERSION VERSION_LESS 3)
  add_library(catch_main STATIC support/main.cpp)
  target_link_libraries(catch_main PUBLIC Catch2::Catch2)
  target_compile_options(catch_main PRIVATE -O0)
else()
  add_library(catch_main INTERFACE)
  target_link_libraries(catch_main INTERFACE Catch2::Catch2WithMain)
endif()
include_directories(.)
add_compile_definitions(CATCH_CONFIG_FAST_COMPILE)
link_libraries(linbayes::linbayes)
add_library(heap OBJECT support/heap.cpp)

add_executable(linbayes_tests
  core/data_test.cpp
  core/draw_test.cpp
  core/forgetting_test.cpp
  core/outputs_test.cpp
  core/posterior_test.cpp
  core/prior_test.cpp
  core/summary_test.cpp
  core/wide_oracle_test.cpp
  core/wide_test.cpp
  detail/kernels_test.cpp
  detail/local_bases_test.cpp
  detail/sparse_test.cpp
  detail/table_test.cpp
  diagnostics/diagnostics_test.cpp
  differential_test.cpp
  distributions/noise_test.cpp
  distributions/student_t_test.cpp
  edges_test.cpp
  hard_inputs_test.cpp
  io/print_test.cpp
  io/serialize_test.cpp
  io/svg_test.cpp
  laws_test.cpp
  lifetime_test.cpp
  memory_test.cpp
  models/bases_test.cpp
  models/mixture_test.cpp
  models/questions_test.cpp
  models/real_noise_test.cpp
  models/splines_test.cpp
  models/terms_test.cpp
  models/window_test.cpp
  nist_test.cpp
  origins_test.cpp
  portability_test.cpp
  rank_test.cpp
  reference_values_test.cpp
  tuning/ard_test.cpp
  tuning/coverage_test.cpp
  tuning/mackay_test.cpp
  tuning/selection_test.cpp
  tuning/tune_test.cpp)
target_link_libraries(linbayes_tests PRIVATE catch_main)
# Two halves, one for each core, share their template instantiations.
set_target_properties(linbayes_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 24)
target_compile_definitions(linbayes_tests PRIVATE LINBAYES_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}"
                                                  LINBAYES_NIST_DIR="${LINBAYES_NIST_DIR}")
set(filter "~[nist]~[.]~[long]~[oracle]")
# The core is built once.
if(LINBAYES_WITH_ALL_TOOLS)
  add_library(sanitized STATIC ${PROJECT_SOURCE_DIR}/packaging/compiled.cpp)
  target_compile_definitions(sanitized INTERFACE LINBAYES_COMPILED PRIVATE LINBAYES_COMPILING)
  target_compile_options(sanitized PUBLIC -fsanitize=address,undefined -fno-sanitize-recover=all
                                   -fsanitize-ignorelist=${CMAKE_CURRENT_SOURCE_DIR}/support/unsanitized.txt)
  target_link_options(sanitized INTERFACE -fsanitize=address,undefined)
  target_link_libraries(linbayes_tests PRIVATE sanitized)
  string(APPEND filter "~[heap]") # AddressSanitizer has a heap of its own.
else()
  target_link_libraries(linbayes_tests PRIVATE heap linbayes::compiled)
  target_compile_options(linbayes_tests PRIVATE -Og)
  add_test(NAME simulations COMMAND linbayes_tests "[long]")
endif()
add_test(NAME library COMMAND linbayes_tests ${filter})
add_test(NAME oracle COMMAND linbayes_tests "[oracle]")
add_test(NAME nist COMMAND linbayes_tests "[nist]")
if(NOT EXISTS ${LINBAYES_NIST_DIR}/Filip.dat)
  message(WARNING "No NIST data in ${LINBAYES_NIST_DIR}: the nist test will be skipped")
  set_tests_properties(nist PROPERTIES SKIP_REGULAR_EXPRESSION "is_open")
endif()

add_subdirectory(builds)
