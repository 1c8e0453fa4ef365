#include "model/safetensors.h"

#include "common/hash.h"
#include "support/assertions.h"
#include "support/sample_model.h"
#include "support/scratch.h"

namespace verto {
namespace {

using testing::refuses;

TensorTable odd_sized_table(std::int64_t width = 3) {
  return TensorTable({1, 1, width, 1, 5, 7, 7});
}

std::string write_all(const std::filesystem::path& path, const TensorTable& table,
                      std::span<const float> values, bool narrows = false) {
  return write_safetensors(path, table, table.slots(true), tensor_values(table, values), narrows);
}

std::vector<float> read_all(const std::filesystem::path& path, const TensorTable& table,
                            const std::string& checksum) {
  std::vector<float> values(table.buffer_size);
  const TensorSink keep = [&](TensorSlot slot, std::size_t first, std::span<const float> rows) {
    std::ranges::copy(rows, &values[table.tensors[slot].offset + first]);
  };
  SafetensorsFile(path, "retry").read(table, table.slots(true), keep, checksum);
  return values;
}

std::string with_header(const std::string& header, std::size_t value_bytes) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header +
         std::string(value_bytes, '\0');
}

TEST(Safetensors, ValuesComeBack) {
  const testing::Scratch folder;
  const TensorTable table = odd_sized_table();
  const std::vector<float> values = testing::sample_weights(table);
  const std::string checksum = write_all(folder / "w", table, values);
  EXPECT_EQ(checksum, hash_file(folder / "w"));
  EXPECT_EQ(read_all(folder / "w", table, checksum), values);
}

TEST(Safetensors, EachTensorNarrowsOnlyAsFarAsLosesNothing) {
  const testing::Scratch folder;
  const TensorTable table = odd_sized_table();
  std::vector<float> values(table.buffer_size);
  const std::vector<std::pair<float, ValueType>> cases{{1 + 0x1p-10F, ValueType::float16},
                                                       {0x1p-24F * 3, ValueType::float16},
                                                       {0x1p100F, ValueType::bfloat16},
                                                       {1 + 0x1p-11F, ValueType::float32}};
  for (TensorSlot slot = 0; slot < cases.size(); ++slot) {
    values[table.tensors[slot].offset] = cases[slot].first;
    values[table.tensors[slot].offset + 1] = cases[slot].second == ValueType::float16 ? 1 + 0x1p-9F : 0;
  }
  EXPECT_EQ(read_all(folder / "w", table, write_all(folder / "w", table, values, true)), values);
  const SafetensorsFile file(folder / "w", "retry");
  for (TensorSlot slot = 0; slot < cases.size(); ++slot)
    EXPECT_EQ(file.tensors()[slot].type, cases[slot].second) << slot;
}

TEST(Safetensors, TheLayoutIsPinned) {
  const testing::Scratch folder;
  const TensorTable table = odd_sized_table();
  EXPECT_EQ(write_all(folder / "w", table, testing::sample_weights(table)),
            "1a94672ed2f8a6de8d6d08e390165217");
  const std::string bytes = folder.read("w");
  EXPECT_TRUE(bytes.substr(8).starts_with(
      R"({"decoder.output":{"dtype":"F32","shape":[7,3],"data_offsets":[0,84]},)"));
  EXPECT_EQ((bytes.size() - (4 * table.parameters)) % 8, 0);
}

TEST(Safetensors, ReadsWhatOtherWritersMayWrite) {
  testing::Scratch folder;
  folder.write("w", with_header(R"({"b": {"data_offsets": [4, 12], "shape": [2], "dtype": "F32"},
      "__metadata__": {"dtype": "pt"}, "a": {"dtype": "F32", "shape": [], "data_offsets": [0, 4]}}  )",
                                12));
  const SafetensorsFile file(folder / "w", "retry");
  ASSERT_EQ(file.tensors().size(), 2);
  EXPECT_EQ(file.tensors()[0].name, "a");
  EXPECT_EQ(file.tensors()[1].sizes, std::vector<std::int64_t>{2});
}

TEST(Safetensors, RefusesUnsoundHeaders) {
  const auto tensor = [](const std::string& shape, const std::string& offsets,
                         const std::string& type = "F32") {
    return R"("a":{"dtype":")" + type + R"(","shape":[)" + shape + R"(],"data_offsets":[)" + offsets + "]}";
  };
  const std::vector<std::pair<std::string, std::string_view>> cases = {
      {"", "cut short"},
      {std::string(100, '\xff'), "limit"},
      {with_header(std::string(5000, ' '), 0).substr(0, 100), "within its header"},
      {with_header(std::string(100'000, '['), 0), "not a list of tensors"},
      {with_header("{\"a\":{}}", 0), "not a list of tensors"},
      {with_header("{" + tensor("-1", "0,4") + "}", 4), "not a list of tensors"},
      {with_header("{" + tensor("1", "0,18446744073709551615") + "}", 4), "not a list of tensors"},
      {with_header("{" + tensor("1,1,1,1,1,1,1,1,1", "0,4") + "}", 4), "not a list of tensors"},
      {with_header("{" + tensor("2", "0,4", "I16") + "}", 4), "I16"},
      {with_header("{" + tensor("4294967296,4294967296", "0,0") + "}", 0), "does not fit"},
      {with_header("{" + tensor("1", "4,8") + "}", 8), "does not fit"},
      {with_header("{" + tensor("1", "0,4") + "," + tensor("1", "4,8") + "}", 8), "does not fit"},
      {with_header("{" + tensor("1000000000000", "0,4000000000000") + "}", 4), "cut short"},
      {with_header("{" + tensor("1", "0,4") + "}", 5), "too long"}};
  testing::Scratch folder;
  for (const auto& [bytes, fact] : cases) {
    folder.write("w", bytes);
    EXPECT_TRUE(refuses([&] { SafetensorsFile(folder / "w", "retry"); }, "damaged-file", {fact}));
  }
}

TEST(Safetensors, RefusesOtherShapesAndFlippedBytes) {
  testing::Scratch folder;
  const TensorTable table = odd_sized_table();
  const std::string checksum = write_all(folder / "w", table, testing::sample_weights(table));
  const auto read_as = [&](const TensorTable& wanted) { read_all(folder / "w", wanted, checksum); };
  EXPECT_TRUE(refuses([&] { read_as(odd_sized_table(4)); }, "damaged-file",
                      {"width is 3, expected 4", "more tensors"}));
  folder.flip_byte("w", folder.read("w").size() - 1);
  EXPECT_TRUE(refuses([&] { read_as(table); }, "damaged-file", {"checksum"}));
  EXPECT_TRUE(refuses([&] { write_all(folder / "x", table, {}); }, "shape-mismatch"));
}

}  // namespace
}  // namespace verto
