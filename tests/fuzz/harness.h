#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

// Each *_fuzz.cpp defines these two. The first is libFuzzer's entry point: it returns 0 whether the reader
// accepts the bytes or refuses them with verto::Error. Anything else that escapes is a fault.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);

// Sound inputs for the driver to mutate.
std::vector<std::string> fuzz_seeds();
