#include "cpu/engine/weights.h"

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <utility>

namespace verto::cpu {

std::shared_ptr<std::byte> map_zeros(std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t size = bytes < huge_page ? bytes : model::round_up(bytes, huge_page);
  void* start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  ::madvise(start, size, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(start), [size](std::byte* block) { ::munmap(block, size); }};
}

EngineWeights::EngineWeights(model::Architecture architecture, EnginePrecision precision)
    : architecture_(std::move(architecture)),
      table_(architecture_),
      kernels_(inference_kernels()),
      arithmetic_(precision == EnginePrecision::int8 ? kernels_.int8 : kernels_.float32),
      layout_(table_, arithmetic_.panel_columns, arithmetic_.panel_bytes),
      zeros_(std::ranges::max(layout_.places, {}, &model::PackedLayout::Place::rows).rows + widest_panel) {}

EngineWeights::EngineWeights(model::Architecture architecture, const model::WeightStream& weights,
                             EnginePrecision precision)
    : EngineWeights(std::move(architecture), precision) {
  const std::shared_ptr<std::byte> block = map_zeros(layout_.bytes);
  weights([&](model::TensorSlot slot, std::size_t first, std::span<const float> values) {
    const model::PackedLayout::Place& place = layout_.places[slot];
    if (place.rows == 0) {
      std::ranges::copy(std::as_bytes(values), block.get() + place.offset + (first * sizeof(float)));
      return;
    }
    for (std::size_t row = first / place.depth; !values.empty(); ++row, values = values.subspan(place.depth))
      arithmetic_.pack_weights(block.get() + layout_.panel_of(slot, row), row % layout_.panel_rows,
                               values.data(), place.depth);
  });
  block_ = block;
}

EngineWeights::EngineWeights(model::Architecture architecture, const model::Int8Weights& file)
    : EngineWeights(std::move(architecture), EnginePrecision::int8) {
  block_ = file.mapped();
  if (file.panel_rows() == layout_.panel_rows) return;
  const std::shared_ptr<std::byte> block = map_zeros(layout_.bytes);
  file.copy_to(block.get(), layout_);
  block_ = block;
}

PackedMatrix EngineWeights::matrix(model::TensorSlot slot) const {
  const model::PackedLayout::Place& place = layout_.places[slot];
  return {block_.get() + place.offset, place.rows, place.depth};
}

const float* EngineWeights::vector(std::optional<model::TensorSlot> slot) const {
  return slot ? reinterpret_cast<const float*>(block_.get() + layout_.places[*slot].offset) : zeros_.data();
}

void EngineWeights::add_embedding(float* out, model::TensorSlot slot, TokenId token, float scale) const {
  arithmetic_.add_weights(out, block_.get() + layout_.panel_of(slot, token), token % layout_.panel_rows,
                          scale, layout_.places[slot].depth);
}

}  // namespace verto::cpu
