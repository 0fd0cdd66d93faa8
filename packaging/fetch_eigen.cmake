# Makes Eigen3::Eigen from a pinned release, for a machine that has none. To use a copy of your own, set
# FETCHCONTENT_SOURCE_DIR_EIGEN.

include(FetchContent)
set(LINBAYES_EIGEN_ARCHIVE https://gitlab.com/libeigen/eigen/-/archive/5.0.1/eigen-5.0.1.tar.gz
    CACHE STRING "Where to fetch Eigen from, if it is not found")
set(LINBAYES_EIGEN_SHA256 e9c326dc8c05cd1e044c71f30f1b2e34a6161a3b6ecf445d56b53ff1669e3dec
    CACHE STRING "The checksum of that archive")
message(STATUS "linbayes: Eigen 3.4 or later was not found, so it is fetched")
# Only its headers are wanted. The folder named here has no CMakeLists.txt, so Eigen's own never runs.
FetchContent_Declare(eigen URL ${LINBAYES_EIGEN_ARCHIVE} URL_HASH SHA256=${LINBAYES_EIGEN_SHA256}
                     SOURCE_SUBDIR Eigen)
FetchContent_MakeAvailable(eigen)
if(NOT TARGET Eigen3::Eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED GLOBAL)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen_SOURCE_DIR})
endif()
