#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "verto/diagnostic.h"

namespace verto {

// Include <nlohmann/json.hpp> in source files only: it is slow to compile.
using Json = nlohmann::ordered_json;

// A kind of JSON file that Verto stores. Each holds "format" and "version" first.
struct DocumentFormat {
  std::string_view name;  // such as "verto-model"
  int version = 1;        // the one written, and the newest that can be read
  bool checksummed =
      true;  // a last field, "checksum", covers all others; off for a file that people may edit
  std::string_view remedy;  // what the user can do about a damaged one
};

inline constexpr std::int64_t max_document_bytes = 64 << 20;
inline constexpr int max_json_depth = 64;

void write_document(const std::filesystem::path& path, const DocumentFormat& format, const Json& body);

// Checks format, version and checksum, then calls `read`. A missing or mistyped field that `read` runs
// into, like any other damage, is thrown as Error.
void read_document(const std::filesystem::path& path, const DocumentFormat& format,
                   const std::function<void(const Json&)>& read);

// The diagnostic for any stored file that is not as it was written.
Diagnostic damaged_file(const std::filesystem::path& path, std::string fact, std::string_view remedy);

// The diagnostic for a stored file from a later release.
Diagnostic newer_format(const std::filesystem::path& path, std::int64_t found, int newest_known);

// Parses untrusted JSON. The result is_discarded() if the text is malformed or nested too deeply.
Json parse_json(std::string_view text);

// Invalid UTF-8 in strings, as in a file name, becomes U+FFFD. An indent of -1 gives one line.
std::string dump_json(const Json& value, int indent = -1);

Json diagnostic_to_json(const Diagnostic& diagnostic);
Diagnostic diagnostic_from_json(const Json& stored);

}  // namespace verto
