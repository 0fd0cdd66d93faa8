#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <istream>
#include <ostream>
#include <span>
#include <utility>
#include <vector>

#include "linbayes/detail/base/memory.hpp"
#include "linbayes/detail/format/words.hpp"

// What surrounds a saved model's words: a header, and a checksum after each of the two.
namespace linbayes::detail {

inline constexpr Word magic_word = 0x73657961626E696C;  // "linbayes"

/// Table k advances a byte of a CRC-32 past k more, so that a word takes eight independent lookups.
inline constexpr auto checksum_tables = [] {
  std::array<std::array<std::uint32_t, 256>, 8> all{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t remainder = byte;
    for (auto& table : all) {
      for (int bit = 0; bit < 8; ++bit) {
        remainder = remainder >> 1U ^ (remainder & 1U) * 0xEDB88320U;
      }
      table[byte] = remainder;
    }
  }
  return all;
}();

/// The CRC-32 of the words' bytes, as in zlib.
///
/// Its polynomial divides x^300 + x^155 + x^117 + x^89 + 1, and so also that with x^64 for x. A
/// word can therefore be dropped, if it is added to those 145, 183, 211 and 300 places on. Only the
/// last 300 need the tables.
inline Word checksum_of(std::span<const Word> words) {
  constexpr std::size_t reach = 300;
  constexpr std::size_t ring = 512;
  std::uint32_t state = 0xFFFFFFFF;
  std::array<Word, reach> last;
  if (words.size() > reach) {
    std::array<Word, ring> dropped{};
    const auto carried = [&](std::size_t i) {
      return words[i] ^ std::exchange(state, 0) ^ dropped[(i - 145) % ring] ^
             dropped[(i - 183) % ring] ^ dropped[(i - 211) % ring] ^ dropped[(i - reach) % ring];
    };
    std::size_t i = 0;
    for (; i + reach < words.size(); ++i) {
      dropped[i % ring] = carried(i);
    }
    for (Word& word : last) {
      word = carried(i);
      dropped[i++ % ring] = 0;
    }
    words = last;
  }
  for (Word word : words) {
    word ^= std::exchange(state, 0);
    LINBAYES_UNROLL
    for (unsigned k = 0; k < 8; ++k) {
      state ^= checksum_tables[7 - k][word >> (8 * k) & 0xFFU];
    }
  }
  return ~state;
}

/// Between this machine's order of bytes and a file's, which is little-endian.
inline Word reordered(Word word) {
  Word swapped = 0;
  for (unsigned shift = 0; shift < 64; shift += 8) {
    swapped = swapped << 8U | (word >> shift & 0xFFU);
  }
  return std::endian::native == std::endian::little ? word : swapped;
}

inline constexpr std::size_t piece_words = 512;

inline void write_words(std::ostream& out, std::span<const Word> words) {
  for (std::array<Word, piece_words> piece; !words.empty();) {
    const std::size_t count = std::min(piece_words, words.size());
    std::transform(words.data(), words.data() + count, piece.data(), reordered);
    out.write(reinterpret_cast<const char*>(piece.data()),
              static_cast<std::streamsize>(count * sizeof(Word)));
    words = words.subspan(count);
  }
}

inline void write_checked(std::ostream& out, std::span<const Word> words) {
  write_words(out, words);
  write_words(out, std::array{checksum_of(words)});
}

/// Fills `words` up to this count. It grows only as bytes arrive, whatever the count claims.
inline void read_words(std::istream& in, Word count, std::vector<Word>& words) {
  while (words.size() < count) {
    const std::size_t first = words.size();
    const auto size =
        static_cast<std::size_t>(std::min<Word>(count, 4 * Word{first} + piece_words));
    words.reserve(size);
    words.resize(size);
    if (!in.read(reinterpret_cast<char*>(&words[first]),
                 static_cast<std::streamsize>((size - first) * sizeof(Word)))) {
      fail<IoError>("the saved model is cut short, or could not be read");
    }
    std::transform(&words[first], words.data() + size, &words[first], reordered);
  }
}

inline void check_checksum(std::istream& in, std::span<const Word> words, const char* otherwise) {
  std::vector<Word> stored;
  read_words(in, 1, stored);
  WordReader::expect(stored.front() == checksum_of(words), otherwise);
}

inline void write_envelope(std::ostream& out, std::span<const Word> words,
                           Word version = format_version) {
  write_checked(out, std::array<Word, 3>{magic_word, version, words.size()});
  write_checked(out, words);
  if (!out.flush()) {
    fail<IoError>("could not write the model: the stream has failed");
  }
}

struct Contents {
  Word version;
  std::vector<Word> words;
};

inline Contents read_envelope(std::istream& in) {
  if (!in) {
    fail<IoError>("could not read a model: the stream has failed, or its file did not open");
  }
  std::vector<Word> header;
  read_words(in, 1, header);
  if (header[0] != magic_word) {
    fail<IoError>("this is not a saved model: it does not start with \"linbayes\"");
  }
  read_words(in, 3, header);
  if (header[1] == 0 || header[1] > format_version) {
    fail<IoError>("the saved model has format version ", header[1], ", but the newest that this ",
                  "release reads is ", format_version, "; it is from a newer release, or damaged");
  }
  check_checksum(in, header, "the checksum of its stated size does not match");

  std::vector<Word> words;
  with_memory({static_cast<double>(header[2])}, [&] { read_words(in, header[2], words); });
  check_checksum(in, words, "its checksum does not match");
  return {header[1], std::move(words)};
}

}  // namespace linbayes::detail
