# A project outside linbayes, which takes it in the way that WAY names.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)
enable_testing()

if(WAY STREQUAL "fetch")
  include(FetchContent)
  FetchContent_Declare(linbayes GIT_REPOSITORY file://${CHECKOUT} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(linbayes)
elseif(WAY STREQUAL "subdirectory")
  # Its own Eigen target, which main.cpp can tell from any other.
  add_library(own_eigen INTERFACE)
  add_library(Eigen3::Eigen ALIAS own_eigen)
  target_include_directories(own_eigen SYSTEM INTERFACE /usr/include/eigen3)
  target_compile_definitions(own_eigen INTERFACE HAS_OWN_EIGEN)
  add_compile_definitions(WANTS_OWN_EIGEN)
  add_subdirectory(${CHECKOUT} linbayes)
else()
  find_package(linbayes 0.2 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE linbayes::linbayes)

add_executable(on_compiled EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(on_compiled PRIVATE linbayes::compiled)

# Libraries of its own, which it exports.
add_library(on_headers INTERFACE)
target_link_libraries(on_headers INTERFACE linbayes::linbayes)
add_library(on_core INTERFACE)
target_link_libraries(on_core INTERFACE linbayes::compiled)
install(TARGETS on_headers on_core EXPORT consumerTargets)
install(EXPORT consumerTargets DESTINATION share/consumer)
export(EXPORT consumerTargets FILE consumerTargets.cmake)
