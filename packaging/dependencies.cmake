# Finds Eigen3::Eigen, unless the including project already has it. Used by the build and by the
# installed package. If it is missing, linbayes_problem says how to get it.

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

# Through an imported target, since the project's own Eigen may be one that cannot be exported.
if(NOT TARGET linbayes::eigen)
  add_library(linbayes::eigen INTERFACE IMPORTED)
  target_link_libraries(linbayes::eigen INTERFACE Eigen3::Eigen)
endif()
