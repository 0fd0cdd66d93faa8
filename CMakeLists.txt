cmake_minimum_required(VERSION 3.25)
project(linbayes VERSION 0.1.0 DESCRIPTION "Bayesian linear regression on Eigen" LANGUAGES CXX)

option(LINBAYES_BUILD_TESTS "Build the tests" OFF)
option(LINBAYES_BUILD_EXAMPLES "Build the examples" OFF)
option(LINBAYES_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(LINBAYES_WITH_ALL_TOOLS "Also build what needs MPI, OpenMP and clang's sanitizers" OFF)
option(LINBAYES_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})

include(packaging/dependencies.cmake)
if(linbayes_problem)
  message(FATAL_ERROR "${linbayes_problem}")
endif()

add_library(linbayes INTERFACE)
add_library(linbayes::linbayes ALIAS linbayes)
target_compile_features(linbayes INTERFACE cxx_std_20)
target_link_libraries(linbayes INTERFACE Eigen3::Eigen)
target_include_directories(linbayes INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
if(NOT PROJECT_IS_TOP_LEVEL)
  set_target_properties(linbayes PROPERTIES SYSTEM ON) # A consumer's warnings skip these headers.
endif()

include(packaging/compiled.cmake)

if(LINBAYES_INSTALL)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(linbayesConfigVersion.cmake COMPATIBILITY SameMinorVersion
                                   ARCH_INDEPENDENT)
  install(DIRECTORY include/linbayes DESTINATION include)
  install(TARGETS linbayes EXPORT linbayesTargets INCLUDES DESTINATION include)
  install(EXPORT linbayesTargets NAMESPACE linbayes:: DESTINATION share/linbayes)
  install(FILES packaging/compiled.cmake packaging/compiled.cpp packaging/dependencies.cmake
                packaging/linbayesConfig.cmake
                ${PROJECT_BINARY_DIR}/linbayesConfigVersion.cmake
          DESTINATION share/linbayes)
endif()

if(LINBAYES_WITH_ALL_TOOLS)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED)
endif()
if(LINBAYES_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(docs)
endif()
if(LINBAYES_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(LINBAYES_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
