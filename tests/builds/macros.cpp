// The headers compile after the macros of <windows.h> and of Qt, and leave them as they were.

// The C++ library may itself remove min and max, so it comes first.
#include <version>

#ifdef _WIN32
#include <windows.h>
#else
#define far
#define near
#endif

// NOLINTBEGIN
#define min(a, b) (((a) < (b)) ? (a) : (b))
#define max(a, b) (((a) > (b)) ? (a) : (b))
#define small char
#define slots
#define signals public
#define emit
#define foreach Q_FOREACH
#define forever for (;;)
// NOLINTEND

#include <linbayes/io/print.hpp>
#include <linbayes/io/serialize.hpp>
#include <linbayes/io/svg.hpp>
#include <linbayes/linbayes.hpp>

static_assert(min(1, 2) == 1 && max(1, 2) == 2);

int main() {
  return linbayes::fit(Eigen::Vector3d(1, 2, 3), Eigen::Vector3d(2, 5, 5)).is_proper() ? 0 : 1;
}
