#include "model/safetensors.h"

#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <unordered_map>

#include "common/document.h"
#include "common/hash.h"
#include "common/safe_write.h"
#include "common/text.h"
#include "model/safetensors_header.h"
#include "model/stored_weights.h"

namespace verto::model {
namespace {

static_assert(std::endian::native == std::endian::little, "values are copied to and from files as they are");

using HeaderLength = std::uint64_t;

void require_whole_buffer(const TensorTable& table, std::size_t size) {
  require_shape("the buffer of tensors", {{"values", static_cast<std::int64_t>(size)}},
                {{"values", table.buffer_size}});
}

}  // namespace

std::string write_safetensors(const std::filesystem::path& path, const TensorTable& table,
                              std::span<const float> values) {
  require_whole_buffer(table, values.size());
  AtomicFile file(path);
  Hasher hasher;
  const auto put = [&](const void* start, std::size_t size) {
    const std::string_view bytes(static_cast<const char*>(start), size);
    file.write(bytes);
    hasher.add_bytes(bytes);
  };
  const std::string header = make_safetensors_header(table.tensors);
  const HeaderLength length = header.size();
  put(&length, sizeof length);
  put(header.data(), header.size());
  for (const TensorSpec& tensor : table.tensors)
    put(&values[tensor.offset], tensor.shape.count() * sizeof(float));
  file.commit();
  return hasher.digest();
}

SafetensorsFile::SafetensorsFile(std::filesystem::path path, std::string_view remedy)
    : path_(std::move(path)), remedy_(remedy), file_(path_), header_(sizeof(HeaderLength), '\0') {
  struct stat status{};
  if (::fstat(file_.descriptor(), &status) != 0) throw_read_error(path_, errno);
  read_exactly(header_);
  HeaderLength length = 0;
  std::memcpy(&length, header_.data(), sizeof length);
  if (length > max_safetensors_header_bytes) {
    refuse(fmt::format("is not a safetensors file, or has a header above the limit of {}",
                       format_count(max_safetensors_header_bytes, "byte")));
  }
  if (std::cmp_greater(sizeof length + length, status.st_size)) refuse("is cut short within its header");
  header_.resize(sizeof length + length);
  read_exactly(std::span(header_).subspan(sizeof length));
  try {
    tensors_ = parse_safetensors_header(std::string_view(header_).substr(sizeof length),
                                        status.st_size - std::ssize(header_));
  } catch (const UnsoundHeader& problem) {
    refuse(problem.what());
  }
}

void SafetensorsFile::read(const TensorTable& table, std::span<float> values, const std::string& checksum) {
  require_whole_buffer(table, values.size());
  std::ranges::fill(values, 0.0F);
  const auto copy = [&](TensorSlot slot, std::size_t first, std::span<const float> rows) {
    std::ranges::copy(rows, values.subspan(table.tensors[slot].offset + first).begin());
  };
  read(table, copy, checksum);
}

void SafetensorsFile::read(const TensorTable& table, const TensorSink& sink, const std::string& checksum) {
  const std::vector<std::string> oddities = describe_odd_tensors(tensors_, table);
  if (!oddities.empty()) refuse(fmt::format("{}", fmt::join(oddities, "; ")));

  std::unordered_map<std::string_view, TensorSlot> slots;
  for (const TensorSpec& tensor : table.tensors) slots.emplace(tensor.name, slots.size());
  Hasher hasher;
  hasher.add_bytes(header_);
  std::vector<float> rows;
  for (const StoredTensor& tensor : tensors_) {
    const TensorSlot slot = slots.at(tensor.name);
    const std::int64_t count = table.tensors[slot].shape.count();
    constexpr std::int64_t values_in_cache = 1 << 15;
    const std::int64_t step =
        std::max<std::int64_t>(values_in_cache / tensor.sizes.back(), 1) * tensor.sizes.back();
    for (std::int64_t first = 0; first < count; first += step) {
      rows.resize(std::min(step, count - first));
      const std::span<char> bytes(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(float));
      read_exactly(bytes);
      hasher.add_bytes({bytes.data(), bytes.size()});
      sink(slot, first, rows);
    }
  }
  if (hasher.digest() != checksum) refuse("does not match its checksum");
}

void SafetensorsFile::read_exactly(std::span<char> bytes) {
  while (!bytes.empty()) {
    const std::size_t count = file_.read(bytes);
    if (count == 0) refuse("is cut short");
    bytes = bytes.subspan(count);
  }
}

void SafetensorsFile::refuse(std::string fact) const {
  throw Error(damaged_file(path_, std::move(fact), remedy_));
}

}  // namespace verto::model
