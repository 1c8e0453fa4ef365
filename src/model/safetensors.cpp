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

}  // namespace

std::string write_safetensors(const std::filesystem::path& path, const std::vector<TensorSpec>& tensors,
                              const WeightStream& values, std::string_view metadata) {
  AtomicFile file(path);
  Hasher hasher;
  const auto put = [&](std::string_view bytes) {
    file.write(bytes);
    hasher.add_bytes(bytes);
  };
  const std::string header = make_safetensors_header(tensors, metadata);
  const HeaderLength length = header.size();
  put({reinterpret_cast<const char*>(&length), sizeof length});
  put(header);
  std::size_t finished = 0;
  std::string stored;
  values([&](TensorSlot /*slot*/, std::size_t first, std::span<const float> rows) {
    const TensorSpec& tensor = tensors.at(finished);
    stored.resize(rows.size() * bytes_of(tensor.type));
    narrow(tensor.type, rows, stored.data());
    put(stored);
    if (std::cmp_equal(first + rows.size(), tensor.shape.count())) ++finished;
  });
  require_shape("the tensors written", {{"tensors", static_cast<std::int64_t>(finished)}},
                {{"tensors", std::ssize(tensors)}});
  file.commit();
  return hasher.digest();
}

std::string write_safetensors(const std::filesystem::path& path, const TensorTable& table,
                              const std::vector<TensorSlot>& slots, const TensorValues& values,
                              bool narrows) {
  std::vector<TensorSpec> tensors;
  for (const TensorSlot slot : slots) {
    tensors.push_back(table.tensors[slot]);
    if (narrows) tensors.back().type = narrowest_type(values[slot]);
  }
  return write_safetensors(path, tensors, [&](const TensorSink& sink) {
    for (const TensorSlot slot : slots) {
      const std::size_t step = stream_step(table.tensors[slot]);
      for (std::size_t first = 0; first < values[slot].size(); first += step)
        sink(slot, first, values[slot].subspan(first, std::min(step, values[slot].size() - first)));
    }
  });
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

void SafetensorsFile::read(const TensorTable& table, const std::vector<TensorSlot>& slots,
                           const TensorSink& sink, const std::string& checksum) {
  std::vector<TensorSpec> expected;
  std::unordered_map<std::string_view, TensorSlot> slot_of;
  for (const TensorSlot slot : slots) {
    expected.push_back(table.tensors[slot]);
    slot_of.emplace(table.tensors[slot].name, slot);
  }
  const std::vector<std::string> oddities = describe_odd_tensors(tensors_, expected);
  if (!oddities.empty()) refuse(fmt::format("{}", fmt::join(oddities, "; ")));

  Hasher hasher;
  hasher.add_bytes(header_);
  std::vector<float> rows;
  std::string halves;
  for (const StoredTensor& tensor : tensors_) {
    const TensorSlot slot = slot_of.at(tensor.name);
    const std::int64_t count = table.tensors[slot].shape.count();
    const std::int64_t step = stream_step(table.tensors[slot]);
    const bool is_half = tensor.type != ValueType::float32;
    for (std::int64_t first = 0; first < count; first += step) {
      rows.resize(std::min(step, count - first));
      halves.resize(is_half ? 2 * rows.size() : 0);
      const std::span<char> bytes =
          is_half ? halves : std::span(reinterpret_cast<char*>(rows.data()), rows.size() * sizeof(float));
      read_exactly(bytes);
      hasher.add_bytes({bytes.data(), bytes.size()});
      if (is_half) widen(tensor.type, halves.data(), rows);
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
