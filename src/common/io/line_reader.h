#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace verto {

class TextStream;

// The most that a line, or a record of a table, JSON Lines or TMX file, may hold. A longer one is refused.
inline constexpr std::size_t max_line_bytes = 1 << 20;

struct Line {
  std::string_view text;    // without its line end; lives until the reader is next used
  std::int64_t number = 0;  // from 1
  bool is_valid = true;     // false: some bytes are NUL, or are not text in the file's encoding
};

// Throws Error unless ICU knows the encoding. `origin` says where the name was given.
void require_known_encoding(const std::string& name, const std::string& origin);

// Streams the lines of a file or pipe, plain or compressed, as UTF-8. A byte-order mark selects the decoding,
// or else `encoding` does. Only LF ends a line; a CR before it is dropped. The lines of a .sgm file, in which
// WMT publishes test sets, are its segments. Throws Error.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path, const std::string& encoding = "utf-8");
  static LineReader standard_input(const std::string& encoding = "utf-8");

  LineReader(LineReader&& other) noexcept;
  LineReader& operator=(LineReader&& other) noexcept;
  ~LineReader();

  // In place of max_line_bytes.
  void allow_lines_of(std::size_t bytes) { most_bytes_ = bytes; }

  // Returns as soon as a line is complete. Empty at the end.
  std::optional<Line> next();

  // Whether next() would return without waiting for a terminal or pipe. Never waits.
  bool is_ready();

  // Throws if the lines so far are not the file's own, so that their number says nothing.
  void require_countable() const;

  [[nodiscard]] std::optional<double> fraction_read() const;  // unset for a pipe
  [[nodiscard]] const std::string& name() const;              // the path, or "standard input"

 private:
  explicit LineReader(std::unique_ptr<TextStream> stream);

  std::optional<Line> next_stored();
  std::optional<Line> next_segment();
  bool find_line_end();
  void require_lawful(std::string_view line) const;

  std::unique_ptr<TextStream> stream_;
  std::size_t searched_ = 0;  // the stream's pending text has no LF before this
  std::int64_t number_ = 0;
  std::int64_t lines_with_nul_ = 0;
  std::size_t most_bytes_ = max_line_bytes;
  bool is_sgml_ = false;
  std::optional<std::string> segment_;  // the last one read
};

}  // namespace verto
