#include "model/safetensors_header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "common/text.h"

namespace verto {
namespace {

constexpr std::size_t most_axes = 8;

// Takes in {"name": {"dtype": "F32", "shape": [...], "data_offsets": [begin, end]}, ...} event by event, and
// stops at the first thing that does not belong, so that no header can make it build a large tree.
class HeaderReader : public nlohmann::json_sax<nlohmann::json> {
 public:
  explicit HeaderReader(bool takes_halves) : takes_halves_(takes_halves) {}

  std::vector<StoredTensor> tensors;

  bool start_object(std::size_t /*size*/) override { return ++depth_ <= 2; }

  bool key(string_t& text) override {
    if (depth_ == 1) {
      entry_ = {.tensor = {.name = text}};
    } else {
      field_ = text;
    }
    return true;
  }

  bool string(string_t& text) override {
    if (depth_ != 2) return false;
    if (is_metadata()) return true;
    if (field_ != "dtype") return false;
    if (takes_halves_ && (text == "F16" || text == "BF16")) {
      entry_.tensor.type = text == "F16" ? ValueType::float16 : ValueType::bfloat16;
    } else if (text != "F32") {
      throw UnsoundHeader(fmt::format("holds {} as {}, not as \"F32\"{}", quote(entry_.tensor.name),
                                      quote(text), takes_halves_ ? R"(, "F16" or "BF16")" : ""));
    }
    entry_.has_type = true;
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    entry_.has_shape = entry_.has_shape || field_ == "shape";
    return ++depth_ == 3 && !is_metadata() && (field_ == "shape" || field_ == "data_offsets");
  }

  bool number_unsigned(number_unsigned_t number) override {
    std::vector<std::int64_t>& numbers = field_ == "shape" ? entry_.tensor.sizes : entry_.offsets;
    numbers.push_back(static_cast<std::int64_t>(number));
    return depth_ == 3 && numbers.back() >= 0 && numbers.size() <= most_axes;
  }

  bool end_array() override { return --depth_ == 2; }

  bool end_object() override {
    if (--depth_ == 0 || is_metadata()) return true;
    if (!entry_.has_type || !entry_.has_shape || entry_.offsets.size() != 2) return false;
    entry_.tensor.begin = entry_.offsets[0];
    entry_.tensor.end = entry_.offsets[1];
    tensors.push_back(std::move(entry_.tensor));
    return true;
  }

  bool null() override { return depth_ == 1 && is_metadata(); }
  bool boolean(bool /*value*/) override { return false; }
  bool number_integer(number_integer_t /*number*/) override { return false; }
  bool number_float(number_float_t /*number*/, const string_t& /*text*/) override { return false; }
  bool binary(binary_t& /*bytes*/) override { return false; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const nlohmann::json::exception& /*error*/) override {
    return false;
  }

 private:
  struct Entry {
    StoredTensor tensor;
    std::vector<std::int64_t> offsets;
    bool has_type = false;
    bool has_shape = false;
  };

  [[nodiscard]] bool is_metadata() const { return entry_.tensor.name == "__metadata__"; }

  bool takes_halves_;
  int depth_ = 0;
  Entry entry_;
  std::string field_;
};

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
    const std::int64_t end = begin + (tensor.shape.count() * bytes_of(ValueType::float32));
    entries.push_back(fmt::format(R"("{}":{{"dtype":"F32","shape":[{}],"data_offsets":[{},{}]}})",
                                  tensor.name, fmt::join(tensor.shape.sizes(), ","), begin, end));
    begin = end;
  }
  std::string header = fmt::format("{{{}}}", fmt::join(entries, ","));
  header.resize((header.size() + 7) / 8 * 8, ' ');
  return header;
}

std::vector<StoredTensor> parse_safetensors_header(std::string_view header, std::int64_t value_bytes,
                                                   bool takes_halves) {
  HeaderReader reader(takes_halves);
  if (!nlohmann::json::sax_parse(header, &reader))
    throw UnsoundHeader("has a header that is not a list of tensors");
  std::ranges::sort(reader.tensors, {},
                    [](const StoredTensor& tensor) { return std::pair(tensor.begin, tensor.end); });

  std::unordered_set<std::string_view> names;
  std::int64_t filled = 0;
  for (const StoredTensor& tensor : reader.tensors) {
    if (!names.insert(tensor.name).second)
      throw UnsoundHeader(fmt::format("lists {} twice", quote(tensor.name)));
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
  return std::move(reader.tensors);
}

}  // namespace verto
