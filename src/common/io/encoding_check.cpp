#include "common/io/encoding_check.h"

#include <fmt/format.h>

#include "common/text.h"

namespace verto {
namespace {

// Some words on either side of the first bad byte.
std::string_view around_bad_byte(std::string_view text) {
  constexpr std::size_t context = 30;
  std::size_t end = 0;
  while (end < text.size() && next_code_point(text, end) > 0) {
  }
  const std::size_t space = end > context ? text.find(' ', end - context) : std::string_view::npos;
  const std::size_t start = space < end ? space + 1 : 0;
  return text.substr(start, end - start + (8 * context));
}

}  // namespace

void EncodingCheck::add(std::string_view line, bool is_valid, std::int64_t number) {
  ++lines_;
  if (is_valid) {
    reads_more_than_ascii_ = reads_more_than_ascii_ || !is_ascii(line);
  } else if (invalid_++ == 0) {
    first_number_ = number;
    first_quoted_ = quote(around_bad_byte(line));
    first_has_nul_ = line.find('\0') != std::string_view::npos;
  }
}

Evidence EncodingCheck::first_invalid(const std::string& file) const {
  return {fmt::format("{}:{}", file, first_number_), "the first: " + first_quoted_};
}

Diagnostic EncodingCheck::refusal(const std::string& file, const std::string& encoding,
                                  const std::string& key, bool only_converting) const {
  const auto [origin, fact] = first_invalid(file);
  const Diagnostic misread =
      Diagnostic::error("wrong-encoding", fmt::format("{} is not {} text", file, encoding))
          .at(file,
              fmt::format("{} of {} cannot be decoded", format_count(invalid_), format_count(lines_, "line")))
          .at(origin, fact);
  if (first_has_nul_) {
    return misread.fixed_by(
        fmt::format("NUL bytes mean a binary file, or UTF-16 without a byte-order mark; for that, set {} to "
                    "utf-16le or utf-16be",
                    key));
  }
  if (only_converting) {
    return misread.fixed_by(fmt::format(
        "other lines read well, and {} serves them all, so convert only the bad ones; for Western Windows "
        "lines among UTF-8: "
        R"(perl -MEncode -pe 'utf8::decode(my $copy = $_) or Encode::from_to($_, "cp1252", "UTF-8")')",
        key));
  }
  return misread.fixed_by(
      fmt::format(
          "set {} to the one it was saved in, such as windows-1252 for Latin-1 or Western Windows text", key),
      key.starts_with("--") ? std::vector<std::string>() : std::vector{key + "=windows-1252"});
}

}  // namespace verto
