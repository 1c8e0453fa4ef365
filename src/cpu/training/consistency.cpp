#include "cpu/training/consistency.h"

#include <algorithm>

#include "cpu/training/context.h"

namespace verto::cpu {
namespace {

float* row_in_halves(Matrix halves, std::int64_t interleaved_row) {
  return halves.row((interleaved_row % 2 * (halves.rows / 2)) + (interleaved_row / 2));
}

}  // namespace

data::Batch twice(const data::Batch& batch) {
  data::Batch doubled = batch;
  for (const auto side : {&data::Batch::source, &data::Batch::target}) {
    const auto& [ids, offsets] = batch.*side;
    for (std::size_t pair = 0; pair + 1 < offsets.size(); ++pair) {
      (doubled.*side).add(std::span(ids).subspan(offsets[pair], offsets[pair + 1] - offsets[pair]), {});
    }
  }
  std::ranges::copy(batch.pair_numbers, std::back_inserter(doubled.pair_numbers));
  for (const std::int64_t place : batch.places) doubled.places.push_back(model::second_pass_place(place));
  return doubled;
}

void interleave_passes(const Runtime& runtime, Matrix interleaved, Matrix halves) {
  runtime.for_rows(halves.rows, [&](std::int64_t row) {
    std::copy_n(row_in_halves(halves, row), halves.columns, interleaved.row(row));
  });
}

void separate_passes(const Runtime& runtime, Matrix halves, Matrix interleaved) {
  runtime.for_rows(halves.rows, [&](std::int64_t row) {
    std::copy_n(interleaved.row(row), halves.columns, row_in_halves(halves, row));
  });
}

}  // namespace verto::cpu
