#include "corpus/text_stream.h"

#include <fmt/format.h>
#include <unicode/ucnv.h>

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "verto/diagnostic.h"

namespace verto {
namespace {

using namespace std::string_view_literals;

// Enough to hold any signature below. A shorter start serves if it is a whole line.
constexpr std::size_t start_bytes = 512;

void refuse_other_formats(std::string_view start, const std::string& name) {
  struct Signature {
    std::size_t offset;
    std::string_view bytes;
    std::string_view kind;
    std::string_view advice;
  };
  constexpr std::string_view unpack = "unpack it first; only plain text and gzip are read";
  constexpr std::string_view save = "unpack it, or save it as CSV in UTF-8";
  static constexpr auto signatures = std::to_array<Signature>({
      {0, "PK\x03\x04", "a zip archive or an office file such as .xlsx", save},
      {0, "\xd0\xcf\x11\xe0", "an office file such as .xls", "save it as CSV in UTF-8"},
      {0, "PAR1\x15", "a Parquet file", "export it as JSON Lines or CSV"},
      {0, "%PDF-1.", "a PDF document", "give its text, one sentence a line"},
      {4, "1AY&SY", "compressed with bzip2", unpack},
      {0, "\xfd\x37zXZ", "compressed with xz", unpack},
      {0, "\x28\xb5\x2f\xfd", "compressed with zstd", unpack},
      {0, "7z\xbc\xaf", "a 7-Zip archive", unpack},
      {0, "Rar!\x1a", "a RAR archive", unpack},
      {0, "\x1f\x8b", "compressed with gzip twice", "unpack it once"},
      {256, "\0ustar"sv, "a tar archive", unpack},
  });
  for (const Signature& signature : signatures) {
    if (!start.substr(std::min(signature.offset, start.size())).starts_with(signature.bytes)) continue;
    throw Error(Diagnostic::error("not-text", fmt::format("{} is not a text file", name))
                    .at(name, fmt::format("it is {}", signature.kind))
                    .fixed_by(std::string(signature.advice)));
  }
}

// Read as UTF-8, much UTF-16 is valid but wrong. Its line feeds give it away: each lies beside a zero byte.
bool looks_wide(std::string_view start) {
  const auto zeros = std::ranges::count(start, '\0');
  const auto feeds = std::ranges::count(start, '\n');
  if (feeds == 0)
    return zeros >= 3 && zeros * 5 >= std::ssize(start) * 2 && zeros * 5 <= std::ssize(start) * 4;
  std::ptrdiff_t beside_zero = 0;
  for (std::size_t i = 1; i < start.size(); ++i) {
    const std::string_view two = start.substr(i - 1, 2);
    if (two == "\n\0"sv || two == "\0\n"sv) ++beside_zero;
  }
  return zeros > 2 * feeds && 2 * beside_zero > feeds;
}

[[noreturn]] void refuse_unmarked(const std::string& name, std::string fact) {
  throw Error(
      Diagnostic::error("wrong-encoding", fmt::format("cannot tell how {} is encoded", name))
          .at(name, std::move(fact))
          .fixed_by("save it as UTF-8, or set encoding to the one it has, such as utf-16le or utf-16be"));
}

std::string declared_encoding(std::string_view start) {
  if (!start.starts_with("<?xml")) return {};
  const std::string declaration = std::string(start.substr(0, start.find("?>"))) + "?>";
  pugi::xml_document document;
  document.load_buffer(declaration.data(), declaration.size(), pugi::parse_declaration | pugi::parse_fragment,
                       pugi::encoding_utf8);
  return document.first_child().attribute("encoding").value();
}

}  // namespace

TextStream::TextStream(ByteStream bytes, const TextEncoding& unmarked)
    : bytes_(std::move(bytes)),
      decoder_(unmarked.encoding, "encoding"),
      xml_may_declare_(unmarked.xml_may_declare) {}

Supply TextStream::fetch(Wait wait) {
  if (has_ended_) return Supply::ended;
  used_before_ += used_;
  text_.erase(0, std::exchange(used_, 0));
  const Supply supply = bytes_.append_to(is_utf8_ ? text_ : undecoded_, wait);
  if (supply == Supply::not_yet) return supply;
  has_ended_ = supply == Supply::ended;
  if (!has_started_) {
    const bool has_line = undecoded_.find('\n') != std::string::npos;
    if (!has_ended_ && !has_line && undecoded_.size() < start_bytes) return Supply::more;
    choose_decoder();
  }
  if (is_utf8_) {
    text_ += undecoded_;
  } else {
    decoder_.append_decoded(undecoded_, has_ended_, text_);
  }
  undecoded_.clear();
  return Supply::more;
}

std::optional<double> TextStream::fraction_read() const {
  const std::optional<double> fetched = bytes_.fraction_read();
  if (!fetched || pending().empty()) return fetched;
  return *fetched * static_cast<double>(used_before_ + used_) /
         static_cast<double>(used_before_ + text_.size());
}

void TextStream::choose_decoder() {
  const std::string_view start = std::string_view(undecoded_).substr(0, 8 * start_bytes);
  refuse_other_formats(start, name());
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t mark_bytes = 0;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<std::int32_t>(start.size()),
                                                   &mark_bytes, &status);
  const std::string declared = xml_may_declare_ ? declared_encoding(start) : "";
  if (marked != nullptr && marked != "UTF-7"sv) {  // the mark of UTF-7 is ordinary text
    decoder_ = Decoder(marked, name());
    undecoded_.erase(0, static_cast<std::size_t>(mark_bytes));
  } else if (!declared.empty()) {
    // A declaration that reads as ASCII cannot be right about UTF-16: the file was converted since.
    if (Decoder named(declared, name() + ":1"); !named.is_wide()) decoder_ = std::move(named);
  } else if (!start.empty() && (decoder_.name() == "UTF-16" || decoder_.name() == "UTF-32")) {
    refuse_unmarked(name(), fmt::format("it has no byte-order mark, which {} needs", decoder_.name()));
  } else if (!decoder_.is_wide() && looks_wide(start)) {
    refuse_unmarked(name(), "it is full of zero bytes, like UTF-16 without a byte-order mark");
  }
  is_utf8_ = decoder_.name() == "UTF-8";
  has_started_ = true;
}

}  // namespace verto
