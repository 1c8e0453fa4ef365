#pragma once

#include <string>
#include <vector>
#include "common/io/line_reader.h"
#include "support/locations.h"

namespace verto::testing {

// The first lines of a file under real_data(), which must be set.
inline std::vector<std::string> first_real_lines(const std::string& name, std::size_t count) {
  std::vector<std::string> lines;
  LineReader reader(*real_data() / name);
  for (auto line = reader.next(); line && lines.size() < count; line = reader.next())
    lines.emplace_back(line->text);
  return lines;
}

}  // namespace verto::testing
