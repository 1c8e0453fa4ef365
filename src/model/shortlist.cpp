#include "model/shortlist.h"

#include <algorithm>
#include "common/files.h"
#include "common/hash.h"
#include "model/model_json.h"

namespace verto::model {

Shortlist copying_shortlist(const tokenizer::TokenizerPair& tokenizers, const Architecture& architecture) {
  Shortlist shortlist{.common = {architecture.target_end},
                      .by_source = std::vector<TokenIds>(architecture.source_vocab)};
  const bool shares_ids = tokenizers.shares_ids();
  for (TokenId id = 0; id < tokenizers.source.size(); ++id) {
    TokenIds& copy = shortlist.by_source[id];
    if (const auto same = shares_ids ? id : tokenizers.target.id_of(tokenizers.source.piece(id))) {
      copy = {*same};
    } else {
      copy = tokenizers.target.encode(tokenizers.source.decode({&id, 1}));
    }
    std::erase_if(copy, [&](TokenId target) { return target >= architecture.target_vocab; });
  }
  return shortlist;
}

// Each list is its length and then its ids, with the common one first.
std::string shortlist_bytes(const Shortlist& shortlist) {
  TokenIds words;
  const auto add = [&](const TokenIds& list) {
    words.push_back(static_cast<TokenId>(list.size()));
    words.insert(words.end(), list.begin(), list.end());
  };
  add(shortlist.common);
  std::ranges::for_each(shortlist.by_source, add);
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(TokenId)};
}

Shortlist read_shortlist(const std::filesystem::path& path, const std::string& checksum,
                         const Architecture& architecture) {
  const auto require = [&](bool holds, const char* fact) {
    if (!holds) throw Error(damaged_file(path, fact, model_remedy));
  };
  require(is_file(path), "is missing");
  const std::string bytes = read_file(path, 1 << 30);
  require(hash_bytes(bytes) == checksum, "does not match its checksum");
  TokenIds words(bytes.size() / sizeof(TokenId));
  std::copy_n(bytes.data(), words.size() * sizeof(TokenId), reinterpret_cast<char*>(words.data()));

  constexpr const char* misfit = "does not fit the model's vocabulary";
  std::span<const TokenId> rest = words;
  const auto next_list = [&] {
    require(!rest.empty() && rest.front() >= 0 && rest.front() < std::ssize(rest), misfit);
    const std::span<const TokenId> ids = rest.subspan(1, rest.front());
    require(std::ranges::all_of(ids, [&](TokenId id) { return id >= 0 && id < architecture.target_vocab; }),
            misfit);
    rest = rest.subspan(1 + ids.size());
    return TokenIds(ids.begin(), ids.end());
  };
  Shortlist shortlist{.common = next_list(), .is_learnt = true};
  while (!rest.empty()) shortlist.by_source.push_back(next_list());
  require(std::ssize(shortlist.by_source) == architecture.source_vocab, misfit);
  return shortlist;
}

}  // namespace verto::model
