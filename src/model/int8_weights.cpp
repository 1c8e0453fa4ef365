#include "model/int8_weights.h"

#include <fmt/format.h>
#include <algorithm>
#include <cstring>
#include "common/hash.h"
#include "common/text.h"
#include "model/model_json.h"

namespace verto::model {

namespace {

constexpr int stored_zero = 64;

// A panel is the scales of its rows, in whole cache lines, and then [depth / 4, rows, 4] bytes.
std::size_t quad_offset(std::size_t panel_rows, std::size_t row, std::size_t quad) {
  return round_up(panel_rows * sizeof(float), 64) + (((quad * panel_rows) + (row % panel_rows)) * 4);
}

std::size_t quads_in(std::size_t depth) {
  return round_up(depth, 32) / 4;
}

std::size_t scale_offset(const PackedLayout& layout, TensorSlot slot, std::size_t row) {
  return layout.panel_of(slot, row) + (row % layout.panel_rows * sizeof(float));
}

}  // namespace

Int8Weights::Int8Weights(std::filesystem::path path, const Architecture& architecture, std::size_t panel_rows)
    : path_(std::move(path)),
      file_(std::make_shared<const MappedFile>(path_)),
      table_(architecture),
      layout_(table_, panel_rows,
              [&](std::size_t depth) { return quad_offset(panel_rows, 0, quads_in(depth)); }) {
  if (file_->bytes().size() == layout_.bytes) return;
  throw Error(damaged_file(path_,
                           fmt::format("has {}, but the sizes in model.json need {}",
                                       format_count(std::ssize(file_->bytes()), "byte"),
                                       format_count(static_cast<std::int64_t>(layout_.bytes))),
                           "copy the whole model folder again, or export it again"));
}

void Int8Weights::require_checksum(const std::string& checksum) const {
  if (hash_bytes(file_->bytes()) != checksum)
    throw Error(damaged_file(path_, "does not match its checksum", model_remedy));
}

void Int8Weights::copy_to(std::byte* block, const PackedLayout& layout) const {
  for (TensorSlot slot = 0; slot < table_.tensors.size(); ++slot) {
    const PackedLayout::Place& place = layout_.places[slot];
    if (place.rows == 0)
      std::memcpy(block + layout.places[slot].offset, bytes() + place.offset,
                  table_.tensors[slot].shape.count() * sizeof(float));
    for (std::size_t row = 0; row < place.rows; ++row) {
      std::memcpy(block + scale_offset(layout, slot, row), bytes() + scale_offset(layout_, slot, row),
                  sizeof(float));
      std::byte* to = block + layout.panel_of(slot, row) + quad_offset(layout.panel_rows, row, 0);
      const std::byte* from = bytes() + layout_.panel_of(slot, row) + quad_offset(panel_rows(), row, 0);
      for (std::size_t quad = 0; quad < quads_in(place.depth); ++quad)
        std::memcpy(to + (quad * layout.panel_rows * 4), from + (quad * panel_rows() * 4), 4);
    }
  }
  file_->release_pages();
}

void Int8Weights::read(const TensorSink& sink) const {
  std::vector<float> values;
  for (TensorSlot slot = 0; slot < table_.tensors.size(); ++slot) {
    const PackedLayout::Place& place = layout_.places[slot];
    values.resize(place.rows == 0 ? table_.tensors[slot].shape.count() : place.depth);
    if (place.rows == 0) {
      std::memcpy(values.data(), bytes() + place.offset, values.size() * sizeof(float));
      sink(slot, 0, values);
    }
    for (std::size_t row = 0; row < place.rows; ++row) {
      float scale = 0;
      std::memcpy(&scale, bytes() + scale_offset(layout_, slot, row), sizeof scale);
      const std::byte* quads = bytes() + layout_.panel_of(slot, row) + quad_offset(panel_rows(), row, 0);
      for (std::size_t k = 0; k < place.depth; ++k)
        values[k] =
            scale * static_cast<float>(std::to_integer<int>(quads[(k / 4 * panel_rows() * 4) + (k % 4)]) -
                                       stored_zero);
      sink(slot, row * place.depth, values);
    }
  }
}

}  // namespace verto::model
