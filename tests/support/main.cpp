// Catch2 2 has no library, so its main is compiled here.
#define CATCH_CONFIG_MAIN
#include "support/catch.hpp"
