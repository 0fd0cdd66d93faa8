# Finds Eigen3::Eigen and Boost's headers, unless the including project already has them. Used by the
# build and by the installed package. If one is missing, linbayes_problem says how to get it.

set(linbayes_problem "")
if(NOT TARGET Eigen3::Eigen)
  # Eigen's config file takes any version argument to reject either 3.4 or 5.
  find_package(Eigen3 QUIET NO_MODULE)
  if(NOT Eigen3_FOUND OR Eigen3_VERSION VERSION_LESS 3.4)
    string(APPEND linbayes_problem
           "linbayes needs Eigen 3.4 or later: apt-get install libeigen3-dev, or vcpkg install "
           "eigen3, or set Eigen3_DIR.\n")
  endif()
endif()

# Some distributions of Boost's headers have no config file.
set(linbayes_boost_target "")
set(linbayes_boost_headers "")
if(TARGET Boost::headers)
  set(linbayes_boost_target Boost::headers)
else()
  find_path(LINBAYES_BOOST_INCLUDE_DIR boost/math/special_functions/gamma.hpp)
  set(linbayes_boost_headers ${LINBAYES_BOOST_INCLUDE_DIR})
  if(NOT LINBAYES_BOOST_INCLUDE_DIR)
    string(APPEND linbayes_problem
           "linbayes needs the headers of Boost 1.74 or later: apt-get install libboost-math-dev, or "
           "vcpkg install boost-math boost-random boost-crc, or set LINBAYES_BOOST_INCLUDE_DIR.\n")
  endif()
endif()
