# Taking the library needs only CMake 3.22 and C++20. Working on it needs the versions checked below.
cmake_minimum_required(VERSION 3.22...4.4)
project(linbayes VERSION 0.2.0 DESCRIPTION "Bayesian linear regression on Eigen" LANGUAGES CXX)

option(LINBAYES_BUILD_TESTS "Build the tests" OFF)
option(LINBAYES_BUILD_EXAMPLES "Build the examples" OFF)
option(LINBAYES_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(LINBAYES_WITH_ALL_TOOLS "Also build what needs MPI, OpenMP and clang's sanitizers" OFF)
option(LINBAYES_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

include(packaging/dependencies.cmake)
if(linbayes_problem)
  include(packaging/fetch_eigen.cmake)
endif()

add_library(linbayes INTERFACE)
add_library(linbayes::linbayes ALIAS linbayes)
target_compile_features(linbayes INTERFACE cxx_std_20)
target_link_libraries(linbayes INTERFACE linbayes::eigen)
set(as_system "")
if(NOT PROJECT_IS_TOP_LEVEL)
  set(as_system SYSTEM) # A consumer's warnings skip these headers.
endif()
target_include_directories(linbayes ${as_system} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

include(packaging/compiled.cmake)

# A consumer can export a target that links these only if they are exported too, installed or not.
set(unless_asked "")
if(NOT LINBAYES_INSTALL)
  set(unless_asked EXCLUDE_FROM_ALL COMPONENT linbayes)
endif()
install(TARGETS linbayes EXPORT linbayesTargets INCLUDES DESTINATION include)
install(EXPORT linbayesTargets NAMESPACE linbayes:: DESTINATION share/linbayes ${unless_asked})
export(EXPORT linbayesTargets NAMESPACE linbayes:: FILE linbayesTargets.cmake)

if(LINBAYES_INSTALL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(linbayesConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                   ARCH_INDEPENDENT)
  install(DIRECTORY include/linbayes DESTINATION include)
  install(FILES packaging/compiled.cmake packaging/compiled.cpp packaging/dependencies.cmake
                packaging/linbayesConfig.cmake
                ${PROJECT_BINARY_DIR}/linbayesConfigVersion.cmake
          DESTINATION share/linbayes)
endif()

if(LINBAYES_BUILD_TESTS OR LINBAYES_BUILD_EXAMPLES OR LINBAYES_BUILD_BENCHMARKS)
  cmake_minimum_required(VERSION 4.4)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
    message(FATAL_ERROR "linbayes's own programs need GCC 16, but this is ${CMAKE_CXX_COMPILER_VERSION}")
  endif()
  set(CMAKE_CXX_STANDARD 23)
  set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
endif()
if(LINBAYES_WITH_ALL_TOOLS)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED)
endif()
if(LINBAYES_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LINBAYES_BUILD_TESTS AND LINBAYES_WITH_ALL_TOOLS)
  add_subdirectory(docs)
endif()
if(LINBAYES_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LINBAYES_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
