#include "cpu/engine/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace verto::cpu {
namespace {

std::size_t round_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step * step;
}

// Zeros, in huge pages where the system grants them: every step reads all of the decoder's weights.
std::shared_ptr<std::byte> map_zeros(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t size = bytes < huge_page ? bytes : round_up(bytes, huge_page);
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  ::madvise(start, size, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), [size](std::byte* block) { ::munmap(block, size); }};
}

}  // namespace

EngineWeights::EngineWeights(model::Architecture architecture, EnginePrecision precision)
    : architecture_(std::move(architecture)),
      table_(architecture_),
      kernels_(inference_kernels()),
      arithmetic_(precision == EnginePrecision::int8 ? kernels_.int8 : kernels_.float32) {
  std::size_t size = 0;
  std::size_t largest_panel = 0;
  std::size_t most_rows = 0;
  for (const model::TensorSpec& tensor : table_.tensors) {
    Place& place = places_.emplace_back(Place{.offset = size});
    place.depth = tensor.shape.axes().back().size;
    if (tensor.role != model::TensorRole::matrix && tensor.role != model::TensorRole::embedding) {
      size += round_up(tensor.shape.count(), widest_panel) * sizeof(float);
      continue;
    }
    place.rows = tensor.shape.count() / place.depth;
    if (tensor.role == model::TensorRole::matrix) most_rows = std::max(most_rows, place.rows);
    const std::size_t panel_bytes = arithmetic_.panel_bytes(place.depth);
    size += round_up(place.rows, arithmetic_.panel_columns) / arithmetic_.panel_columns * panel_bytes;
    largest_panel = std::max(largest_panel, panel_bytes);
  }
  zeros_offset_ = size;
  size += round_up(most_rows, widest_panel) * sizeof(float);
  block_ = map_zeros(size + (2 * largest_panel));  // products prefetch beyond their last panel
}

std::byte* EngineWeights::panel_of(const Place& place, std::size_t row) const {
  return block_.get() + place.offset +
         (row / arithmetic_.panel_columns * arithmetic_.panel_bytes(place.depth));
}

void EngineWeights::store(model::TensorSlot slot, std::size_t first, std::span<const float> values) {
  const Place& place = places_[slot];
  if (place.rows == 0) {
    std::ranges::copy(std::as_bytes(values), block_.get() + place.offset + (first * sizeof(float)));
    return;
  }
  for (std::size_t row = first / place.depth; !values.empty(); ++row, values = values.subspan(place.depth))
    arithmetic_.pack_weights(panel_of(place, row), row % arithmetic_.panel_columns, values.data(),
                             place.depth);
}

PackedMatrix EngineWeights::matrix(model::TensorSlot slot) const {
  const Place& place = places_[slot];
  return {panel_of(place, 0), place.rows, place.depth};
}

const float* EngineWeights::vector(std::optional<model::TensorSlot> slot) const {
  return reinterpret_cast<const float*>(block_.get() + (slot ? places_[*slot].offset : zeros_offset_));
}

void EngineWeights::add_embedding(float* out, model::TensorSlot slot, TokenId token, float scale) const {
  const Place& place = places_[slot];
  arithmetic_.add_weights(out, panel_of(place, token), token % arithmetic_.panel_columns, scale, place.depth);
}

}  // namespace verto::cpu
