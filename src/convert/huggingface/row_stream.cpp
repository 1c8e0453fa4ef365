#include "convert/huggingface/row_stream.h"

#include <fmt/format.h>
#include <algorithm>
#include <cmath>

namespace verto::convert::huggingface {

namespace {

// Returns the name of the tensor that it came from.
std::string_view read_one_row(WeightFiles& files, const RowSources& sources, std::int64_t row,
                              std::span<float> values) {
  if (!sources.rows.empty()) {
    const std::string& name = sources.parts.front().name;
    files.read_row(name, sources.rows[row], values);
    return name;
  }
  std::ranges::copy(sources.values, values.begin());
  for (const NamedPart& part : sources.parts) {
    const std::int64_t theirs = row - part.first_row + part.unused_rows;
    if (part.shape.axes().size() == 1) {
      files.read_row(part.name, 0, values.subspan(part.first_row));
    } else if (row >= part.first_row && theirs < part.shape.axes().front().size) {
      files.read_row(part.name, theirs, values);
      return part.name;
    }
  }
  return sources.parts.empty() ? bias_name : std::string_view(sources.parts.front().name);
}

}  // namespace

model::ValueType type_that_holds(const WeightFiles& files, const RowSources& sources) {
  const auto type_of = [&](const NamedPart& part) {
    return files.updates.contains(part.name) ? model::ValueType::float32 : files.tensors.at(part.name).type;
  };
  const bool has_one_type =
      !sources.parts.empty() &&
      std::ranges::adjacent_find(sources.parts, std::ranges::not_equal_to(), type_of) == sources.parts.end();
  return has_one_type ? type_of(sources.parts.front()) : model::ValueType::float32;
}

void stream_rows(WeightFiles& files, const RowSources& sources, const model::TensorSpec& spec,
                 const std::function<void(std::size_t, std::span<const float>)>& take) {
  const std::int64_t columns = spec.shape.axes().back().size;
  const std::int64_t step = model::stream_step(spec);
  std::vector<float> rows;
  for (std::int64_t first = 0, count = spec.shape.count(); first < count; first += step) {
    rows.assign(std::min(step, count - first), 0);
    for (std::int64_t at = 0; at < std::ssize(rows); at += columns) {
      const std::span<float> row = std::span(rows).subspan(at, columns);
      const std::string_view name = read_one_row(files, sources, (first + at) / columns, row);
      if (std::ranges::count_if(row, [](float value) { return !std::isfinite(value); }) == 0) continue;
      throw Error(damaged_file(files.origin, fmt::format("holds a value in {} that is not finite", name),
                               "download the model again, or use one whose training did not diverge"));
    }
    take(first, rows);
  }
}

}  // namespace verto::convert::huggingface
