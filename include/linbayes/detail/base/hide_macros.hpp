// Each public header starts with this, and ends with restore_macros.hpp. <windows.h> defines min
// and max.

#pragma push_macro("min")
#pragma push_macro("max")
#undef min
#undef max
