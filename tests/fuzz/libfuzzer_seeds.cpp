// With libFuzzer, the last argument is the folder of inputs, which starts with the harness's seeds.

#include <filesystem>
#include <fstream>

#include "fuzz/harness.h"

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  const std::filesystem::path folder = (*arguments)[*count - 1];
  if (!std::filesystem::is_directory(folder)) return 0;  // one input is being replayed
  int number = 0;
  for (const std::string& seed : fuzz_seeds())
    std::ofstream(folder / ("seed-" + std::to_string(number++)), std::ios::binary) << seed;
  return 0;
}
