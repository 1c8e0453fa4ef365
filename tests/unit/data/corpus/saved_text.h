#pragma once

#include <unicode/unistr.h>
#include <zlib.h>

#include <string>
#include <utility>
#include <vector>

#include "common/io/compression.h"
#include "data/formats/pair_reader.h"
#include "support/assertions.h"
#include "support/scratch.h"

namespace verto::testing {

using TextPairs = std::vector<std::pair<std::string, std::string>>;

inline std::string gzipped(std::string bytes) {
  z_stream stream{};
  deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = static_cast<uInt>(bytes.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

// As a file of this name would hold them.
inline std::string compressed(std::string_view bytes, const std::string& name) {
  std::string packed;
  const auto compressor = Compressor::for_file(name, [&](std::string_view block) { packed += block; });
  compressor->write(bytes);
  compressor->finish();
  return packed;
}

inline std::string encoded(const std::string& text, const char* encoding) {
  const icu::UnicodeString units = icu::UnicodeString::fromUTF8(text);
  std::string bytes(4 * text.size() + 8, '\0');
  bytes.resize(
      units.extract(0, units.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()), encoding));
  return bytes;
}

inline std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t found = 0; (found = text.find(from)) != std::string_view::npos;) {
    result.append(text.substr(0, found)).append(to);
    text.remove_prefix(found + from.size());
  }
  return result.append(text);
}

inline DataOptions languages(const std::string& source, const std::string& target) {
  return {.source_language = source, .target_language = target};
}

inline TextPairs read_pairs(const CorpusOptions& corpus, const DataOptions& data = {}) {
  const auto reader = open_corpus(corpus, data, "data.train[0]", {});
  TextPairs pairs;
  while (const auto pair = reader->next()) {
    if (!pair->not_a_pair) pairs.emplace_back(pair->source, pair->target);
  }
  return pairs;
}

// The pairs in one file with this name and content.
inline TextPairs pairs_in(const std::string& name, std::string_view bytes, const DataOptions& data = {},
                          CorpusOptions corpus = {}) {
  Scratch folder;
  corpus.path = folder.write(name, bytes);
  return read_pairs(corpus, data);
}

}  // namespace verto::testing
