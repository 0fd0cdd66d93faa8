#pragma once

#include <algorithm>
#include <array>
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

/// The CRC-32 of the words' bytes, as in zlib. Table k advances a byte past k more, so that a word
/// takes eight independent lookups.
class Checksum {
 public:
  void add(Word word) {
    word ^= state_;
    state_ = 0;
    for (unsigned k = 0; k < 8; ++k) {
      state_ ^= tables[7 - k][word >> (8 * k) & 0xFFU];
    }
  }

  [[nodiscard]] Word value() const { return ~state_; }

 private:
  static constexpr auto tables = [] {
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

  std::uint32_t state_ = 0xFFFFFFFF;
};

/// Words pass through a buffer of this many, in little-endian order on any machine.
inline constexpr std::size_t piece_words = 512;
using Piece = std::array<char, piece_words * sizeof(Word)>;

inline void write_piece(std::ostream& out, std::span<const Word> words, Checksum& crc) {
  Piece bytes;
  std::size_t size = 0;
  for (const Word word : words) {
    crc.add(word);
    for (unsigned shift = 0; shift < 64; shift += 8) {
      bytes[size++] = static_cast<char>(word >> shift);
    }
  }

  out.write(bytes.data(), static_cast<std::streamsize>(size));
}

inline void write_checked(std::ostream& out, std::span<const Word> words) {
  Checksum crc;
  for (std::size_t first = 0; first < words.size(); first += piece_words) {
    write_piece(out, words.subspan(first, std::min(piece_words, words.size() - first)), crc);
  }
  write_piece(out, std::array<Word, 1>{crc.value()}, crc);
}

/// Grows `words` only as bytes arrive, whatever the count claims.
inline void read_words(std::istream& in, Word count, std::vector<Word>& words, Checksum& crc) {
  for (Piece bytes; count > 0; count -= std::min<Word>(count, piece_words)) {
    const std::size_t size =
        static_cast<std::size_t>(std::min<Word>(count, piece_words)) * sizeof(Word);
    if (!in.read(bytes.data(), static_cast<std::streamsize>(size))) {
      fail<IoError>("the saved model is cut short, or could not be read");
    }

    for (std::size_t at = 0; at < size;) {
      Word word = 0;
      for (unsigned shift = 0; shift < 64; shift += 8) {
        word |= Word{static_cast<unsigned char>(bytes[at++])} << shift;
      }
      crc.add(word);
      words.push_back(word);
    }
  }
}

inline void check_checksum(std::istream& in, Checksum crc, const char* otherwise) {
  const Word expected = crc.value();
  std::vector<Word> stored;
  read_words(in, 1, stored, crc);
  WordReader::expect(stored.front() == expected, otherwise);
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
  Checksum crc;
  std::vector<Word> header;
  read_words(in, 1, header, crc);
  if (header[0] != magic_word) {
    fail<IoError>("this is not a saved model: it does not start with \"linbayes\"");
  }
  read_words(in, 2, header, crc);
  if (header[1] == 0 || header[1] > format_version) {
    fail<IoError>("the saved model has format version ", header[1], ", but the newest that this ",
                  "release reads is ", format_version, "; it is from a newer release, or damaged");
  }
  check_checksum(in, crc, "the checksum of its stated size does not match");

  crc = {};
  std::vector<Word> words;
  with_memory({static_cast<double>(header[2])}, [&] { read_words(in, header[2], words, crc); });
  check_checksum(in, crc, "its checksum does not match");
  return {header[1], std::move(words)};
}

}  // namespace linbayes::detail
