#pragma once

#include <algorithm>
#include <cstddef>
#include <iomanip>
#include <locale>
#include <sstream>
#include <string>

namespace linbayes::detail {

/// Formats apart from the caller's stream and locale, which are neither used nor changed.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::ostringstream out;
  out.exceptions(std::ios::badbit);  // Or a lack of memory would cut the text short.
  out.imbue(std::locale::classic());
  ((out << std::setprecision(5)) << ... << parts);
  return out.str();
}

/// Whether a byte of UTF-8 belongs to the character before it.
inline bool is_continuation(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
}

/// Characters rather than bytes.
inline std::size_t text_width(const std::string& cell) {
  return cell.size() - static_cast<std::size_t>(std::ranges::count_if(cell, is_continuation));
}

}  // namespace linbayes::detail
