#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/files.h"
#include "common/io/compression.h"
#include "common/safe_write.h"

namespace verto {

// Where a command writes lines. A regular file appears under its name only on commit(), and a symbolic
// link's target is what gets replaced. Standard output, a device or a pipe is written directly. A name such
// as out.gz asks for compression.
class LineOutput {
 public:
  // An empty path or "-" means standard output, and among `inputs` standard input. Refuses a path that cannot
  // be written, or that is the same file as an input.
  LineOutput(const std::string& path, const std::vector<std::string>& inputs);

  void write_line(std::string_view line);  // adds the line feed
  void write(std::string_view bytes);
  void flush();  // hands the lines so far to a reader that may be waiting
  void commit();

 private:
  void put(std::string_view bytes);

  std::filesystem::path name_;
  std::optional<AtomicFile> file_;
  Descriptor direct_;
  std::unique_ptr<Compressor> compressor_;
  std::string pending_;
};

}  // namespace verto
