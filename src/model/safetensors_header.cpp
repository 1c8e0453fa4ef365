#include "model/safetensors_header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "common/text.h"

namespace verto::model {
namespace {

constexpr std::size_t most_axes = 8;
constexpr std::array type_names{"F32", "F16", "BF16"};  // in the order of ValueType

void require_tensor_list(bool holds) {
  if (!holds) throw UnsoundHeader("has a header that is not a list of tensors");
}

std::vector<std::int64_t> read_sizes(const nlohmann::json& list) {
  const auto is_size = [](const nlohmann::json& size) {
    return size.is_number_unsigned() && size.get<std::int64_t>() >= 0;
  };
  require_tensor_list(list.is_array() && list.size() <= most_axes &&
                      std::all_of(list.begin(), list.end(), is_size));
  return list;
}

// `entry` is {"dtype": "F32", "shape": [...], "data_offsets": [begin, end]}.
StoredTensor read_tensor(const std::string& name, nlohmann::json& entry) {
  require_tensor_list(entry.is_object() && entry["dtype"].is_string());
  StoredTensor tensor{.name = name};
  const std::string type = entry["dtype"];
  const auto* const known = std::ranges::find(type_names, type);
  if (known == type_names.end())
    throw UnsoundHeader(
        fmt::format("holds {} as {}, not as {}", quote(name), quote(type), fmt::join(type_names, " or ")));
  tensor.type = static_cast<ValueType>(known - type_names.begin());
  tensor.sizes = read_sizes(entry["shape"]);
  const std::vector<std::int64_t> offsets = read_sizes(entry["data_offsets"]);
  require_tensor_list(offsets.size() == 2);
  tensor.begin = offsets[0];
  tensor.end = offsets[1];
  return tensor;
}

bool fills_its_place(const StoredTensor& tensor) {
  std::int64_t bytes = bytes_of(tensor.type);
  for (const std::int64_t size : tensor.sizes) {
    if (__builtin_mul_overflow(bytes, size, &bytes)) return false;
  }
  return tensor.end - tensor.begin == bytes;
}

}  // namespace

std::string make_safetensors_header(const std::vector<TensorSpec>& tensors, std::string_view metadata) {
  std::vector<std::string> entries;
  if (!metadata.empty()) entries.push_back(fmt::format(R"("__metadata__":{})", metadata));
  std::int64_t begin = 0;
  for (const TensorSpec& tensor : tensors) {
    const std::int64_t end = begin + (tensor.shape.count() * bytes_of(tensor.type));
    entries.push_back(fmt::format(R"("{}":{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", tensor.name,
                                  type_names.at(static_cast<std::size_t>(tensor.type)),
                                  fmt::join(tensor.shape.sizes(), ","), begin, end));
    begin = end;
  }
  std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
  header.resize((header.size() + 7) / 8 * 8, ' ');
  return header;
}

std::vector<StoredTensor> parse_safetensors_header(std::string_view header, std::int64_t value_bytes) {
  // Not as a Json, which keeps the order of keys, and so takes quadratic time over many tensors.
  nlohmann::json entries = nlohmann::json::parse(header, nullptr, /*allow_exceptions=*/false);
  require_tensor_list(entries.is_object());
  entries.erase("__metadata__");
  std::vector<StoredTensor> tensors;
  for (const auto& [name, entry] : entries.items()) tensors.push_back(read_tensor(name, entry));
  std::ranges::sort(tensors, {},
                    [](const StoredTensor& tensor) { return std::pair(tensor.begin, tensor.end); });

  std::int64_t filled = 0;
  for (const StoredTensor& tensor : tensors) {
    if (tensor.begin != filled || !fills_its_place(tensor)) {
      throw UnsoundHeader(
          fmt::format("gives {} a place that does not fit its shape or its neighbours", quote(tensor.name)));
    }
    filled = tensor.end;
  }
  if (filled != value_bytes) {
    throw UnsoundHeader(fmt::format("{}: it holds {} of values, and its header lists {}",
                                    filled > value_bytes ? "is cut short" : "is too long",
                                    format_count(value_bytes, "byte"), format_count(filled)));
  }
  return tensors;
}

}  // namespace verto::model
