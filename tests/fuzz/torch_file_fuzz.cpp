#include <algorithm>

#include "common/files.h"
#include "convert/huggingface/pickle.h"
#include "convert/huggingface/torch_file.h"
#include "convert/huggingface/weight_files.h"
#include "harness.h"
#include "model/safetensors_header.h"
#include "support/locations.h"

namespace {

using namespace verto::huggingface;

// The first and last rows hold the values that lie furthest apart.
void touch_values(const TensorViews& tensors) {
  for (const auto& [name, tensor] : tensors) {
    const bool is_readable = (tensor.sizes.size() == 1 || tensor.sizes.size() == 2) && tensor.rows() > 0;
    if (!is_readable || tensor.sizes.back() > 10'000) continue;
    std::vector<float> values(tensor.sizes.back());
    tensor.read_row(0, values);
    tensor.read_row(tensor.rows() - 1, values);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  try {
    touch_values(size > 8 && bytes[8] == '{' ? read_safetensors_views(bytes) : read_torch_file(bytes));
  } catch (const Unreadable&) {
    return 0;
  } catch (const ForbiddenGlobal&) {
    return 0;
  } catch (const verto::UnsoundHeader&) {
    return 0;
  }
  return 0;
}

std::vector<std::string> fuzz_seeds() {
  std::vector<std::string> seeds;
  for (const char* name : {"zip.bin", "protocol4.bin", "legacy.bin", "code.bin", "nested.bin"}) {
    std::string bytes =
        verto::read_file(verto::testing::source_root() / "tests/fixtures/torch" / name, 1 << 20);
    // With its checksums at zero, a changed archive is read on.
    for (std::size_t entry = 0; (entry = bytes.find("PK\1\2", entry + 1)) != std::string::npos;)
      bytes.replace(entry + 16, 4, 4, '\0');
    seeds.push_back(bytes);
  }
  const std::string header = R"({"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},)"
                             R"("b":{"dtype":"BF16","shape":[2],"data_offsets":[12,16]}})";
  seeds.push_back(static_cast<char>(header.size()) + std::string(7, '\0') + header + std::string(16, 'x'));
  return seeds;
}
