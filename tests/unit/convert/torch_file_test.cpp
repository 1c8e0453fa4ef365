#include "convert/huggingface/torch_file.h"

#include <gtest/gtest.h>

#include <cmath>

#include "common/files.h"
#include "convert/huggingface/pickle.h"
#include "support/assertions.h"
#include "support/locations.h"

namespace verto::testing {
namespace {

std::string saved_by_torch(const std::string& name) {
  return read_file(source_root() / "tests/fixtures/torch" / name, 1 << 20);
}

std::vector<float> all_values(const huggingface::TensorView& tensor) {
  std::vector<float> values(tensor.rows() * tensor.sizes.back());
  for (std::int64_t row = 0; row < tensor.rows(); ++row)
    tensor.read_row(row, std::span(values).subspan(row * tensor.sizes.back()));
  return values;
}

std::string torch_refusal(std::string_view bytes) {
  try {
    huggingface::read_torch_file(bytes);
  } catch (const huggingface::ForbiddenGlobal& global) {
    return std::string("forbidden ") + global.what();
  } catch (const huggingface::Unreadable& problem) {
    return problem.what();
  }
  return "accepted";
}

TEST(TorchFile, EachLayoutGivesViewsTypesAndParameters) {
  using Values = std::vector<float>;
  for (const char* name : {"zip.bin", "protocol4.bin", "legacy.bin"}) {
    SCOPED_TRACE(name);
    const std::string bytes = saved_by_torch(name);
    const huggingface::TensorViews tensors = huggingface::read_torch_file(bytes);
    ASSERT_EQ(tensors.size(), 7U);
    EXPECT_EQ(all_values(tensors.at("matrix")), (Values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}));
    EXPECT_EQ(tensors.at("transposed").sizes, (std::vector<std::int64_t>{4, 3}));
    EXPECT_EQ(all_values(tensors.at("transposed")), (Values{0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11}));
    EXPECT_EQ(all_values(tensors.at("corner")), (Values{5, 7, 9, 11}));
    EXPECT_EQ(all_values(tensors.at("half")), (Values{1.5, -65504, 0x1p-24, INFINITY}));
    EXPECT_EQ(all_values(tensors.at("brain")), (Values{-0.375, 0x1p100}));
    EXPECT_EQ(all_values(tensors.at("parameter")), (Values{5, 6}));
    EXPECT_EQ(all_values(tensors.at("marked")), (Values{7, 8}));
  }
}

TEST(TorchFile, AnyOtherGlobalIsRefusedByName) {
  EXPECT_EQ(torch_refusal(saved_by_torch("code.bin")), "forbidden __builtin__.print");
  EXPECT_EQ(torch_refusal("\x80\x04\x8c\x04math\x8c\x04sqrt\x93."), "forbidden math.sqrt");
  EXPECT_TRUE(mentions(torch_refusal("\x80\x02(imath\nsqrt\n."), {"instruction 0x69"}));
}

TEST(TorchFile, OtherContentsAreNamed) {
  EXPECT_TRUE(mentions(torch_refusal(saved_by_torch("nested.bin")), {"state_dict()"}));
  EXPECT_EQ(torch_refusal("<html>"), "is not a file that torch.save wrote");
  EXPECT_EQ(torch_refusal(""), "is not a file that torch.save wrote");
}

TEST(TorchFile, ACutAtAnyLengthIsRefused) {
  for (const char* name : {"zip.bin", "legacy.bin"}) {
    const std::string bytes = saved_by_torch(name);
    // A zip's last 22 bytes only repeat what its zip64 record says.
    const std::size_t spare = bytes.starts_with("PK") ? 22 : 0;
    for (std::size_t size = 0; size + spare < bytes.size(); size += 3)
      ASSERT_NE(torch_refusal(bytes.substr(0, size)), "accepted") << size;
  }
}

TEST(TorchFile, AChangedOrCompressedEntryIsRefused) {
  std::string bytes = saved_by_torch("zip.bin");
  bytes[bytes.find("transposed")] = 'T';
  EXPECT_TRUE(mentions(torch_refusal(bytes), {"data.pkl", "checksum"}));
  bytes[8] = bytes[bytes.find("PK\1\2") + 10] = 8;
  EXPECT_TRUE(mentions(torch_refusal(bytes), {"compressed"}));
}

TEST(TorchFile, AViewMustLieWithinItsStorage) {
  std::string bytes = saved_by_torch("legacy.bin");
  bytes.replace(bytes.find("K\3K\4"), 2, "K\4");
  EXPECT_EQ(torch_refusal(bytes), "does not hold all the values of \"matrix\"");
}

TEST(TorchFile, AnEndlessPickleMeetsTheLimit) {
  EXPECT_TRUE(mentions(torch_refusal("\x80\x02" + std::string(huggingface::max_pickle_instructions, '(')),
                       {"limit of 2,000,000"}));
}

}  // namespace
}  // namespace verto::testing
