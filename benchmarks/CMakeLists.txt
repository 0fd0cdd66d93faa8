find_package(benchmark REQUIRED)

add_executable(linbayes_benchmark linbayes_benchmark.cpp)
target_link_libraries(linbayes_benchmark PRIVATE linbayes::linbayes benchmark::benchmark)

add_executable(coverage coverage.cpp)
target_link_libraries(coverage PRIVATE linbayes::linbayes)

add_library(bridge MODULE bridge.cpp)
target_link_libraries(bridge PRIVATE linbayes::linbayes)

set(LINBAYES_MLPACK_PREFIX "" CACHE PATH "Where mlpack and OpenBLAS are installed, to time them too")
if(LINBAYES_MLPACK_PREFIX)
  add_executable(mlpack_benchmark mlpack_benchmark.cpp)
  target_include_directories(mlpack_benchmark SYSTEM PRIVATE ${LINBAYES_MLPACK_PREFIX}/include)
  target_compile_features(mlpack_benchmark PRIVATE cxx_std_20)
  target_compile_definitions(mlpack_benchmark PRIVATE ARMA_DONT_USE_WRAPPER)
  # The peer gets its best build; linbayes gets the plain one that users make.
  target_compile_options(mlpack_benchmark PRIVATE -march=native)
  target_link_libraries(mlpack_benchmark PRIVATE Eigen3::Eigen benchmark::benchmark
                                                 ${LINBAYES_MLPACK_PREFIX}/lib/libopenblas.so)
endif()
