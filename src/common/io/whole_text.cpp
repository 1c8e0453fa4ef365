#include "common/io/whole_text.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>
#include <algorithm>
#include <cctype>
#include "common/io/byte_stream.h"
#include "common/io/transcoder.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {
namespace {

// The name of the encoding that a file's start declares, as a view of it.
std::string_view declared_encoding(std::string_view text, Declaration declaration) {
  if (declaration == Declaration::none) return {};
  std::string head(text.substr(0, declaration == Declaration::xml ? text.find('>') : 1 << 16));
  std::ranges::transform(head, head.begin(), [](unsigned char byte) { return std::tolower(byte); });

  const std::string_view holder = declaration == Declaration::xml    ? "<?xml"
                                  : declaration == Declaration::html ? "<meta"
                                                                     : "content-type:";
  const std::string_view key = declaration == Declaration::xml ? "encoding" : "charset";
  for (std::size_t at = 0; (at = head.find(holder, at)) != std::string::npos; ++at) {
    const std::string_view stretch =
        std::string_view(head).substr(at, head.find(declaration == Declaration::po ? '\n' : '>', at) - at);
    const std::size_t found = stretch.find(key);
    if (found == std::string_view::npos) continue;
    const std::size_t start =
        std::min(stretch.find_first_not_of(" =\"'", found + key.size()), stretch.size());
    return text.substr(at + start,
                       std::min(stretch.find_first_of(" \"'\\;/?\r", start), stretch.size()) - start);
  }
  return {};
}

void require_small(const WholeBytes& file) {
  if (std::ssize(file.bytes) <= max_whole_text_bytes) return;
  throw Error(Diagnostic::error("file-too-large", file.name + " is too large to hold whole")
                  .at(file.name, fmt::format("is past the limit of {} MiB", max_whole_text_bytes >> 20))
                  .fixed_by("split it into several files"));
}

}  // namespace

WholeText read_whole_text(const std::string& path, Declaration declaration, const std::string& encoding,
                          const std::string& encoding_key) {
  return decode_whole_text(read_whole_bytes(path), declaration, encoding == "utf-8" ? "" : encoding,
                           encoding_key);
}

WholeBytes read_whole_bytes(const std::string& path) {
  ByteStream stream = path == "-" ? ByteStream::standard_input() : ByteStream(path);
  WholeBytes file{stream.name()};
  while (stream.append_to(file.bytes, Wait::yes) != Supply::ended) require_small(file);
  return file;
}

WholeText decode_whole_text(const WholeBytes& file, Declaration declaration, const std::string& encoding,
                            const std::string& encoding_key) {
  require_small(file);
  const std::string& bytes = file.bytes;
  WholeText whole{file.name};
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(bytes.data(), static_cast<std::int32_t>(bytes.size()),
                                                   &mark_bytes, &status);
  whole.had_byte_order_mark = marked != nullptr && std::string_view(marked) != "UTF-7";
  // A template says CHARSET. A declaration of UTF-16 that can be read bytewise is left over from before a
  // conversion.
  std::string declared(declared_encoding(bytes, declaration));
  // As browsers read it.
  if (declaration == Declaration::html && (ucnv_compareNames(declared.c_str(), "iso-8859-1") == 0 ||
                                           ucnv_compareNames(declared.c_str(), "latin1") == 0))
    declared = "windows-1252";
  const bool is_declared =
      !declared.empty() && declared != "CHARSET" && !declared.ends_with("16") && encoding.empty();
  Decoder decoder(whole.had_byte_order_mark ? marked
                  : is_declared             ? declared
                  : encoding.empty()        ? "utf-8"
                                            : encoding,
                  is_declared ? whole.name : encoding_key);
  decoder.append_decoded(std::string_view(bytes).substr(whole.had_byte_order_mark ? mark_bytes : 0), true,
                         whole.text);

  if (const std::size_t bad = whole.text.find_first_of(std::string_view("\xFF\0", 2));
      bad != std::string::npos) {
    const std::size_t start = whole.text.rfind('\n', bad) + 1;
    throw Error(
        Diagnostic::error("wrong-encoding", fmt::format("{} is not in {}", whole.name, decoder.name()))
            .at(fmt::format("{}:{}", whole.name, LineNumbers(whole.text).at(bad)),
                quote(std::string_view(whole.text).substr(start, bad + 1 - start)) +
                    " ends in bytes that are not text")
            .fixed_by(fmt::format("save it as UTF-8, or name its encoding with {}, such as windows-1252",
                                  encoding_key)));
  }
  const bool has_lines = declaration == Declaration::none || declaration == Declaration::po;
  if (has_lines && whole.text.find('\n') == std::string::npos &&
      whole.text.find('\r') + 1 < whole.text.size() && whole.text.find('\r') != std::string::npos) {
    throw Error(Diagnostic::error("malformed-document", whole.name + " ends its lines with CR alone")
                    .at(whole.name + ":1", "is the whole file")
                    .fixed_by("save it with Unix or Windows line ends"));
  }
  const std::string_view name = declared_encoding(whole.text, declaration);
  if (!name.empty() && ucnv_compareNames(std::string(name).c_str(), "UTF-8") != 0)
    whole.text.replace(name.data() - whole.text.data(), name.size(), "UTF-8");
  return whole;
}

LineNumbers::LineNumbers(std::string_view text) {
  for (std::size_t end = 0; (end = text.find('\n', end)) != std::string_view::npos; ++end)
    ends_.push_back(end);
}

std::int64_t LineNumbers::at(std::size_t offset) const {
  return std::ranges::lower_bound(ends_, offset) - ends_.begin() + 1;
}

}  // namespace verto
