#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace verto::testing {

struct ParallelText {
  std::vector<std::string> source;
  std::vector<std::string> target;
};

// Sentences of 3 to 10 words out of 24, translated word for word with the first word moved to the end.
// A small model learns it in seconds. Different seeds share almost no sentence.
ParallelText toy_corpus(int pairs, std::uint64_t seed = 1);

}  // namespace verto::testing
