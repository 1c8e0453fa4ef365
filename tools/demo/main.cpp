#include <cstdio>
#include <exception>
#include <filesystem>
#include <span>

#include "common/safe_write.h"
#include "demo/corpus.h"

namespace verto::demo {
namespace {

void write_part(const std::filesystem::path& stem, std::span<const Pair> pairs) {
  std::string english;
  std::string german;
  for (const Pair& pair : pairs) {
    english += pair.english + '\n';
    german += pair.german + '\n';
  }
  write_file(stem.string() + ".en", english);
  write_file(stem.string() + ".de", german);
}

void write_corpus(const std::filesystem::path& folder) {
  constexpr std::size_t train = 30'000;
  constexpr std::size_t valid = 200;
  constexpr std::size_t test = 500;
  const std::vector<Pair> pairs = draw_pairs(train + valid + test, 1);
  create_folder(folder);
  write_part(folder / "train", std::span(pairs).first(train));
  write_part(folder / "valid", std::span(pairs).subspan(train, valid));
  write_part(folder / "test", std::span(pairs).last(test));
}

}  // namespace
}  // namespace verto::demo

int main(int count, char** arguments) {
  if (count != 2 || arguments[1][0] == '-') {
    std::fputs("usage: verto_demo_corpus FOLDER\nWrites train, valid and test, each as .en and .de.\n",
               stderr);
    return 2;
  }
  try {
    verto::demo::write_corpus(arguments[1]);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
