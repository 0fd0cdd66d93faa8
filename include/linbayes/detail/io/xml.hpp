#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>

#include "linbayes/detail/io/text.hpp"

namespace linbayes::detail {

/// The length of the UTF-8 character that starts the text, or 0 if XML does not allow it.
inline std::size_t xml_character_length(std::string_view rest) {
  const auto lead = static_cast<unsigned char>(rest.front());
  if (lead < 0x80) {
    return lead >= ' ' || lead == '\t' || lead == '\n' ? 1 : 0;
  }
  const auto length = static_cast<std::size_t>(std::countl_one(lead));
  if (length < 2 || length > std::min<std::size_t>(4, rest.size())) {
    return 0;
  }
  unsigned code = lead & (0x7FU >> length);
  for (const char byte : rest.substr(1, length - 1)) {
    if (!is_continuation(byte)) {
      return 0;
    }
    code = code << 6U | (static_cast<unsigned char>(byte) & 0x3FU);
  }
  constexpr std::array<unsigned, 3> least{0x80, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF;
  return code >= least.at(length - 2) && code <= 0x10FFFF && !is_reserved ? length : 0;
}

/// Any bytes as the content of an element. What XML cannot hold becomes U+FFFD.
inline std::string escape_xml(std::string_view rest) {
  std::string escaped;
  while (!rest.empty()) {
    const std::size_t length = xml_character_length(rest);
    if (length == 0) {
      escaped += "&#xFFFD;";
    } else if (rest.front() == '&') {
      escaped += "&amp;";
    } else if (rest.front() == '<' || rest.front() == '>') {
      escaped += rest.front() == '<' ? "&lt;" : "&gt;";
    } else {
      escaped += rest.substr(0, length);
    }
    rest.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return escaped;
}

}  // namespace linbayes::detail
