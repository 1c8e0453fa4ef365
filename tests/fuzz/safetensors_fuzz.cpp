#include <algorithm>
#include <fstream>

#include "common/hash.h"
#include "harness.h"
#include "model/disagreement.h"
#include "model/safetensors.h"
#include "model/stored_weights.h"
#include "support/scratch.h"

namespace {

const verto::testing::Scratch& scratch() {
  static const verto::testing::Scratch folder;
  return folder;
}

verto::Architecture smallest_architecture() {
  return {1, 1, 2, 1, 3, 4, 4};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace verto;
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::filesystem::path path = scratch() / "input.safetensors";
  std::ofstream(path, std::ios::binary) << bytes;
  try {
    SafetensorsFile file(path, "none");
    const Architecture stated = smallest_architecture();
    const Architecture stored = infer_architecture(file.tensors(), stated);
    compare_architectures(stored, stated);
    describe_odd_tensors(file.tensors(), TensorTable(stored));
    const TensorTable table(stated);
    std::vector<float> values(table.buffer_size);
    const TensorSink keep = [&](TensorSlot slot, std::size_t first, std::span<const float> rows) {
      std::ranges::copy(rows, &values[table.tensors[slot].offset + first]);
    };
    file.read(table, table.slots(true), keep, hash_bytes(bytes));
  } catch (const Error&) {
    return 0;
  }
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  verto::Architecture other = smallest_architecture();
  other.norm = verto::NormPlacement::post;
  other.tie_embeddings = verto::Tying::none;
  other.encoder_layers = 2;
  std::vector<std::string> seeds;
  for (const verto::Architecture& architecture : {smallest_architecture(), other}) {
    const verto::TensorTable table(architecture);
    const std::vector<float> ones(table.buffer_size, 1);
    for (const bool narrows : {false, true}) {
      verto::write_safetensors(scratch() / "seed", table, table.slots(true),
                               verto::tensor_values(table, ones), narrows);
      seeds.push_back(scratch().read("seed"));
    }
  }
  const std::string header =
      R"({"__metadata__":{"a":"b"},"decoder.output":{"dtype":"F32","shape":[0,9],"data_offsets":[0,0]}})";
  seeds.push_back(static_cast<char>(header.size()) + std::string(7, '\0') + header);
  return seeds;
}
