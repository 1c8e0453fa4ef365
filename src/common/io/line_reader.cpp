#include "common/io/line_reader.h"

#include <fmt/format.h>

#include <algorithm>

#include "common/io/file_extension.h"
#include "common/io/markup.h"
#include "common/io/text_stream.h"
#include "common/sentence.h"
#include "common/text.h"
#include "verto/diagnostic.h"

namespace verto {

void require_known_encoding(const std::string& name, const std::string& origin) {
  const Decoder known(name, origin);
}

LineReader::LineReader(const std::filesystem::path& path, const std::string& encoding)
    : LineReader(std::make_unique<TextStream>(ByteStream(path), encoding)) {
  const std::string extension = content_extension(path);
  is_sgml_ = extension == ".sgm" || extension == ".sgml";
}

LineReader LineReader::standard_input(const std::string& encoding) {
  return LineReader(std::make_unique<TextStream>(ByteStream::standard_input(), encoding));
}

LineReader::LineReader(std::unique_ptr<TextStream> stream) : stream_(std::move(stream)) {}
LineReader::LineReader(LineReader&& other) noexcept = default;
LineReader& LineReader::operator=(LineReader&& other) noexcept = default;
LineReader::~LineReader() = default;

std::optional<Line> LineReader::next() {
  return is_sgml_ ? next_segment() : next_stored();
}

std::optional<Line> LineReader::next_segment() {
  const auto refuse = [&](std::string fact) {
    throw Error(
        Diagnostic::error("malformed-sgml", fmt::format("{} cannot be read as WMT's SGML", name()))
            .at(fmt::format("{}:{}", name(), number_), std::move(fact))
            .fixed_by("put each <seg> element on a line of its own, or give plain text under another name"));
  };
  while (std::optional<Line> line = next_stored()) {
    const std::string_view text = trim_sentence(line->text);
    const std::size_t start = text.find("<seg");
    if (start == std::string_view::npos) continue;
    const std::size_t first = text.find('>', start);
    const std::size_t end = text.find("</seg>", first);
    if (end == std::string_view::npos || text.find("<seg", first) != std::string_view::npos)
      refuse("does not hold one whole segment");
    segment_ = decode_references(text.substr(first + 1, end - first - 1));
    make_one_line(*segment_);
    line->text = *segment_;
    return line;
  }
  if (!segment_) refuse("the file ends without any <seg> element");
  return std::nullopt;
}

std::optional<Line> LineReader::next_stored() {
  while (!find_line_end() && stream_->fetch(Wait::yes) != Supply::ended) {
  }
  const std::string_view pending = stream_->pending();
  if (pending.empty()) return std::nullopt;
  std::string_view text = pending.substr(0, std::exchange(searched_, 0));
  if (number_ == 0 || text.size() > most_bytes_) require_lawful(text);
  stream_->consume(std::min(text.size() + 1, pending.size()));
  while (text.ends_with('\r')) text.remove_suffix(1);
  const bool is_valid = is_text(text);
  if (!is_valid && text.find('\0') != std::string_view::npos) ++lines_with_nul_;
  return Line{text, ++number_, is_valid};
}

void LineReader::require_countable() const {
  if (2 * lines_with_nul_ <= number_) return;
  throw Error(Diagnostic::error("wrong-encoding", fmt::format("the lines of {} cannot be counted", name()))
                  .at(name(), "holds NUL bytes, as a binary file or UTF-16 without a byte-order mark does")
                  .fixed_by("save it as UTF-8, or give its encoding as utf-16le or utf-16be"));
}

bool LineReader::is_ready() {
  while (!find_line_end()) {
    const Supply supply = stream_->fetch(Wait::no);
    if (supply != Supply::more) return supply == Supply::ended;
  }
  return true;
}

// True when the line has its LF, or has outgrown the limit.
bool LineReader::find_line_end() {
  const std::string_view pending = stream_->pending();
  searched_ = std::min(pending.find('\n', searched_), pending.size());
  return searched_ < pending.size() || searched_ > most_bytes_;
}

void LineReader::require_lawful(std::string_view line) const {
  // A stray CR inside a line is text. Many, or several in a file with no LF, are line ends.
  const bool has_feed = line.size() < stream_->pending().size();
  if (const auto returns = std::ranges::count(line, '\r'); number_ == 0 && returns >= (has_feed ? 20 : 2)) {
    throw Error(Diagnostic::error("cr-line-ends", fmt::format("the lines of {} end with CR alone", name()))
                    .at(name() + ":1", fmt::format("holds {}; only LF or CRLF ends a line",
                                                   format_count(returns, "carriage return")))
                    .fixed_by("save it with Unix or Windows line ends, or convert it with: tr '\\r' '\\n'"));
  }
  if (line.size() <= most_bytes_) return;
  throw Error(Diagnostic::error("line-too-long", fmt::format("a line of {} is too long", name()))
                  .at(fmt::format("{}:{}", name(), number_ + 1),
                      fmt::format("goes on past the limit of {}",
                                  format_count(static_cast<std::int64_t>(most_bytes_), "byte")))
                  .fixed_by("split or remove that line; the file should be text with one sentence a line"));
}

std::optional<double> LineReader::fraction_read() const {
  return stream_->fraction_read();
}

const std::string& LineReader::name() const {
  return stream_->name();
}

}  // namespace verto
