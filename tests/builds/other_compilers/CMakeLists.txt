# The core tests and the kernels' as a project of their own, for compilers that lack the other tests' tools.
cmake_minimum_required(VERSION 4.4)
project(linbayes_core_tests LANGUAGES CXX)
enable_testing()

cmake_path(SET tests NORMALIZE ${PROJECT_SOURCE_DIR}/../..)
add_subdirectory(${tests}/.. linbayes)
find_package(Catch2 3 REQUIRED)

add_executable(macros ../macros.cpp)
target_link_libraries(macros PRIVATE linbayes::linbayes)
add_test(NAME macros COMMAND macros)

add_executable(core_tests ../core_tests.cpp ${tests}/detail/kernels_test.cpp)
target_include_directories(core_tests PRIVATE ${tests})
target_compile_definitions(core_tests PRIVATE LINBAYES_TESTS_DIR="${tests}" LINBAYES_NIST_DIR="")
target_link_libraries(core_tests PRIVATE linbayes::linbayes Catch2::Catch2WithMain)
add_test(NAME core COMMAND core_tests "~[nist]~[.]")
