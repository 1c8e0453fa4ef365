#include "engine/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace verto {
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

EngineWeights::EngineWeights(Architecture architecture, EnginePrecision precision)
    : architecture_(std::move(architecture)),
      table_(architecture_),
      kernels_(inference_kernels()),
      arithmetic_(precision == EnginePrecision::int8 ? kernels_.int8 : kernels_.float32) {
  std::size_t size = 0;
  const auto claim = [&](std::size_t bytes) { return std::exchange(size, size + round_up(bytes, 64)); };
  std::size_t widest_reach = 0;
  for (TensorSlot slot = 0; slot < table_.tensors.size(); ++slot) {
    const TensorSpec& tensor = table_.tensors[slot];
    Place& place = places_.emplace_back();
    place.depth = tensor.shape.axes().back().size;
    place.rows = tensor.shape.count() / place.depth;
    if (tensor.role == TensorRole::bias || tensor.role == TensorRole::gain) {
      place.floats = claim(round_up(place.depth, widest_panel) * sizeof(float));
      continue;
    }
    const bool is_looked_up = slot == table_.encoder.embedding || slot == table_.decoder.embedding;
    if (is_looked_up && precision == EnginePrecision::int8) {
      place.floats = claim(place.rows * sizeof(float));
      place.rounded_rows = claim(place.rows * place.depth);
      if (slot != table_.output) continue;
    }
    const std::size_t panel_bytes = arithmetic_.panel_bytes(place.depth);
    place.panels =
        claim(round_up(place.rows, arithmetic_.panel_columns) / arithmetic_.panel_columns * panel_bytes);
    widest_reach = std::max(widest_reach, 2 * panel_bytes);
  }
  block_ = map_zeros(size + widest_reach);  // products prefetch beyond their last panel
}

std::size_t EngineWeights::panel_of(const Place& place, std::size_t row) const {
  return *place.panels + (row / arithmetic_.panel_columns * arithmetic_.panel_bytes(place.depth));
}

void EngineWeights::store(TensorSlot slot, std::size_t first, std::span<const float> values) {
  const Place& place = places_[slot];
  if (!place.panels && !place.rounded_rows) {
    std::ranges::copy(values, at<float>(*place.floats));
    return;
  }
  for (std::size_t row = first / place.depth; !values.empty(); ++row, values = values.subspan(place.depth)) {
    if (place.panels) {
      arithmetic_.pack_weights(at<std::byte>(panel_of(place, row)), row % arithmetic_.panel_columns,
                               values.data(), place.depth);
    }
    if (place.rounded_rows) {
      at<float>(*place.floats)[row] = kernels_.quantize(
          at<std::int8_t>(*place.rounded_rows + (row * place.depth)), values.data(), place.depth);
    }
  }
}

PackedMatrix EngineWeights::matrix(TensorSlot slot) const {
  const Place& place = places_[slot];
  return {at<std::byte>(*place.panels), place.rows, place.depth};
}

const float* EngineWeights::vector(TensorSlot slot) const {
  return at<float>(*places_[slot].floats);
}

void EngineWeights::add_embedding(float* out, TensorSlot slot, TokenId token, float scale) const {
  const Place& place = places_[slot];
  if (place.rounded_rows) {
    const auto* rounded = at<const std::int8_t>(*place.rounded_rows + (token * place.depth));
    const float factor = scale * at<float>(*place.floats)[token];
    for (std::size_t k = 0; k < place.depth; ++k) out[k] += factor * static_cast<float>(rounded[k]);
    return;
  }
  const std::size_t columns = arithmetic_.panel_columns;
  const float* column = at<float>(panel_of(place, token)) + (token % columns);
  for (std::size_t k = 0; k < place.depth; ++k) out[k] += scale * column[k * columns];
}

}  // namespace verto
