#include "corpus/encoding_check.h"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "base/text.h"
#include "corpus/decoder.h"

namespace verto {
namespace {

// Some words on either side of the first bad byte.
std::string_view around_bad_byte(std::string_view text) {
  constexpr std::size_t context = 30;
  std::size_t end = 0;
  while (end < text.size() && next_code_point(text, end) >= 0) {
  }
  const std::size_t space = end > context ? text.find(' ', end - context) : std::string_view::npos;
  const std::size_t start = space < end ? space + 1 : 0;
  return text.substr(start, end - start + 8 * context);
}

// Any bytes decode as Latin-1 and its kin. But text in those is almost never valid UTF-8 as well.
bool was_saved_as_utf8(const std::vector<std::string>& lines, const std::string& encoding) {
  return lines.size() >= 3 && std::ranges::all_of(lines, [&](const std::string& line) {
           const icu::UnicodeString text = icu::UnicodeString::fromUTF8(line);
           std::string bytes(text.extract(0, text.length(), nullptr, 0, encoding.c_str()), '\0');
           text.extract(0, text.length(), bytes.data(), static_cast<std::uint32_t>(bytes.size()),
                        encoding.c_str());
           return bytes != line && !is_ascii(bytes) && is_valid_utf8(bytes);
         });
}

}  // namespace

void EncodingCheck::Tally::add(std::string_view text, bool is_valid, std::int64_t line) {
  if (is_valid) {
    if (!is_ascii(text) && sound_beyond_ascii++ < 50) first_beyond_ascii.emplace_back(text);
  } else if (invalid++ == 0) {
    first_invalid_line = line;
    first_invalid_text = quote(around_bad_byte(text));
  }
}

void EncodingCheck::add(const TextPair& pair) {
  ++pairs_;
  source_.add(pair.source, pair.source_is_valid, pair.line);
  target_.add(pair.target, pair.target_is_valid, pair.line);
}

bool EncodingCheck::is_misread(const Tally& file) const {
  // In a file that is otherwise ASCII, the odd bad line is also most of the lines beyond ASCII.
  const bool is_rare = file.invalid < 3 ? file.invalid * 5 < pairs_ : file.invalid * 10'000 < pairs_;
  return file.invalid > file.sound_beyond_ascii && !is_rare;
}

void EncodingCheck::report(const CorpusNames& names, Findings& findings) const {
  if (names.source_file != names.target_file) {
    report_file(source_, names.source_file, target_, names, findings);
    report_file(target_, names.target_file, source_, names, findings);
    return;
  }
  const bool source_is_first =
      target_.invalid == 0 ||
      (source_.invalid > 0 && source_.first_invalid_line <= target_.first_invalid_line);
  Tally both = source_is_first ? source_ : target_;
  if (both.first_beyond_ascii.size() < target_.first_beyond_ascii.size())
    both.first_beyond_ascii = target_.first_beyond_ascii;
  both.invalid = source_.invalid + target_.invalid;
  both.sound_beyond_ascii = source_.sound_beyond_ascii + target_.sound_beyond_ascii;
  report_file(both, names.source_file, {}, names, findings);
}

void EncodingCheck::report_file(const Tally& file, const std::string& name, const Tally& other,
                                const CorpusNames& names, Findings& findings) const {
  if (was_saved_as_utf8(file.first_beyond_ascii, names.encoding)) {
    findings.add(
        Diagnostic::error("wrong-encoding", fmt::format("{} is UTF-8, not {} text", name, names.encoding))
            .at(name, "would be read as " + quote(file.first_beyond_ascii.front()))
            .at(names.encoding_origin, "is " + names.encoding)
            .fixed_by(fmt::format("set {}.encoding to utf-8; its two sides must be saved alike", names.key),
                      {names.key + ".encoding=utf-8"}));
    return;
  }
  if (file.invalid == 0) return;
  const std::string place = fmt::format("{}:{}", name, file.first_invalid_line);
  const std::string first = "the first: " + file.first_invalid_text;
  if (!is_misread(file)) {
    findings.add(
        Diagnostic::note("invalid-text", fmt::format("dropping {} of {} with bytes that are not text",
                                                     format_count(file.invalid, "sentence"), name))
            .at(place, first)
            .fixed_by("to keep them, mend those lines or check the encoding key"));
    return;
  }
  const Diagnostic misread =
      Diagnostic::error("wrong-encoding", fmt::format("{} is not {} text", name, names.encoding))
          .at(name, fmt::format("of {} with more than ASCII, {} cannot be decoded",
                                format_count(file.invalid + file.sound_beyond_ascii, "sentence"),
                                format_count(file.invalid)))
          .at(place, first)
          .at(names.encoding_origin, "is " + names.encoding);
  if (other.sound_beyond_ascii > other.invalid) {
    findings.add(misread.fixed_by(
        "the other side reads well, and one encoding serves both, so convert this file; for Latin-1 or "
        "Western Windows text: iconv -f windows-1252 -t " +
        names.encoding));
    return;
  }
  const bool is_read_as_utf8 = Decoder(names.encoding, names.encoding_origin).name() == "UTF-8";
  findings.add(misread.fixed_by(
      fmt::format("set {}.encoding to the one it was saved in, such as {}", names.key,
                  is_read_as_utf8 ? "windows-1252 for Latin-1 or Western Windows text" : "utf-8"),
      {fmt::format("{}.encoding={}", names.key, is_read_as_utf8 ? "windows-1252" : "utf-8")}));
}

}  // namespace verto
