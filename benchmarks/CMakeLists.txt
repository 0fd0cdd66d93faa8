find_package(benchmark REQUIRED)
find_package(OpenMP REQUIRED)
link_libraries(linbayes::linbayes)

add_executable(coverage coverage.cpp)
add_library(bridge MODULE bridge.cpp)
foreach(topic IN ITEMS terms noise)
  add_executable(${topic}_coverage ${topic}_coverage.cpp)
  add_library(${topic}_bridge MODULE ${topic}_bridge.cpp)
endforeach()

link_libraries(benchmark::benchmark)
foreach(name IN ITEMS linbayes stream threads eigen machine calls)
  add_executable(${name}_benchmark ${name}_benchmark.cpp)
endforeach()
target_link_libraries(threads_benchmark PRIVATE OpenMP::OpenMP_CXX)
target_sources(calls_benchmark PRIVATE ../tests/support/heap.cpp)
target_include_directories(calls_benchmark PRIVATE ../tests)

set(LINBAYES_MLPACK_PREFIX "" CACHE PATH "Where mlpack and OpenBLAS are, to time mlpack and dlib too")
if(LINBAYES_MLPACK_PREFIX)
  # These peers get their best build; linbayes gets the plain one that users make.
  add_compile_options(-march=native)
  add_executable(mlpack_benchmark mlpack_benchmark.cpp)
  target_include_directories(mlpack_benchmark SYSTEM PRIVATE ${LINBAYES_MLPACK_PREFIX}/include)
  target_compile_definitions(mlpack_benchmark PRIVATE ARMA_DONT_USE_WRAPPER)
  target_compile_options(mlpack_benchmark PRIVATE -Wno-template-body) # For Debian's RapidJSON.
  target_link_libraries(mlpack_benchmark PRIVATE ${LINBAYES_MLPACK_PREFIX}/lib/libopenblas.so)

  find_package(dlib REQUIRED)
  add_executable(dlib_benchmark dlib_benchmark.cpp)
  target_link_libraries(dlib_benchmark PRIVATE dlib::dlib)
endif()
