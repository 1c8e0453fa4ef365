// A seeded mutation fuzzer, so that the harnesses run with any compiler: NAME_fuzz [INPUTS [SEED]].

#include <array>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <string_view>

#include "common/random.h"
#include "fuzz/harness.h"

namespace {

using namespace std::string_view_literals;

// Boundary integers, and the syntax of the text formats.
constexpr std::array awkward_bytes{"\0\0\0\0"sv,
                                   "\xff\xff\xff\xff"sv,
                                   "\xff\xff\xff\x7f"sv,
                                   "\0\0\0\x80"sv,
                                   "\xff\xff\xff\xff\xff\xff\xff\xff"sv,
                                   "-1"sv,
                                   "0"sv,
                                   "1e999"sv,
                                   "9223372036854775807"sv,
                                   "null"sv,
                                   "[]"sv,
                                   "{}"sv,
                                   "\""sv,
                                   ","sv,
                                   ";"sv,
                                   "\t"sv,
                                   "\n"sv,
                                   "\r"sv,
                                   "<"sv,
                                   ">"sv,
                                   "&"sv,
                                   "\xff\xfe"sv,
                                   "\xef\xbb\xbf"sv};

void mutate(std::string& input, const std::vector<std::string>& seeds, verto::Random& random) {
  const std::size_t at = random.below(input.size() + 1);
  const std::size_t length = 1 + random.below(std::size_t{1} << random.below(7));
  const std::string_view awkward = awkward_bytes[random.below(awkward_bytes.size())];
  const std::string& donor = seeds[random.below(seeds.size())];
  const std::size_t digit = input.find_first_of("0123456789", at);
  switch (random.below(8)) {
    case 0:
      if (at < input.size()) input[at] = static_cast<char>(input[at] ^ (1 << random.below(8)));
      break;
    case 1:
      if (at < input.size()) input[at] = static_cast<char>(random.next());
      break;
    case 2:
      input.erase(at, length);
      break;
    case 3:
      input.insert(at, awkward);
      break;
    case 4:
      input.replace(at, awkward.size(), awkward);
      break;
    case 5:
      input.insert(at, donor.substr(random.below(donor.size() + 1), length));
      break;
    case 6:
      if (digit != std::string::npos) input[digit] = static_cast<char>('0' + random.below(10));
      break;
    default:
      if (random.below(4) == 0) input.resize(at);
  }
}

void feed(const std::string& input) {
  const std::vector<std::uint8_t> exact(input.begin(), input.end());  // no slack to hide an overrun
  LLVMFuzzerTestOneInput(exact.data(), exact.size());
}

}  // namespace

int main(int count, char** arguments) {
  const std::uint64_t inputs = count > 1 ? std::strtoull(arguments[1], nullptr, 10) : 2000;
  verto::Random random(count > 2 ? std::strtoull(arguments[2], nullptr, 10) : 1);
  std::uint64_t done = 0;
  try {
    const std::vector<std::string> seeds = fuzz_seeds();
    for (const std::string& seed : seeds) feed(seed);
    for (; done < inputs; ++done) {
      std::string input = seeds.at(random.below(seeds.size()));
      for (std::uint64_t left = 1 + random.below(4); left > 0; --left) mutate(input, seeds, random);
      feed(input);
    }
  } catch (const std::exception& escaped) {
    std::fprintf(stderr, "input %lu let an exception escape: %s\n", done, escaped.what());
    return 1;
  }
  std::printf("%lu inputs, no fault\n", done);
  return 0;
}
