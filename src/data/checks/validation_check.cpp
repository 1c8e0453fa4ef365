#include "data/checks/validation_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_map>
#include <utility>
#include <vector>

#include "common/random.h"
#include "common/text.h"
#include "data/checks/sample.h"
#include "data/filters/hold_out.h"

namespace verto::data {
namespace {

constexpr std::size_t most_pairs_profiled = 1000;
constexpr std::size_t most_bytes_profiled = 300;

}  // namespace

// How often each run of three bytes occurs in a language, by hash.
class LanguageProfile {
 public:
  void add(std::string_view text) {
    for_each_bucket(text, [&](std::size_t bucket) {
      ++counts_[bucket];
      ++total_;
    });
  }

  // How much likelier the text is here than in `other`, in nats a byte.
  [[nodiscard]] double advantage(std::string_view text, const LanguageProfile& other) const {
    double sum = 0;
    for_each_bucket(text, [&](std::size_t bucket) { sum += std::log(share(bucket) / other.share(bucket)); });
    return sum / static_cast<double>(std::max<std::size_t>(text.size(), 1));
  }

 private:
  static constexpr std::size_t buckets = 1 << 13;

  template <typename Visit>
  static void for_each_bucket(std::string_view text, Visit visit) {
    std::uint64_t run = 0;
    for (const unsigned char byte : text.substr(0, most_bytes_profiled)) {
      run = (run << 8U | byte) & 0xffffffU;
      visit(mix(run) % buckets);
    }
  }

  [[nodiscard]] double share(std::size_t bucket) const {
    return (counts_[bucket] + 0.5) / (total_ + 0.5 * buckets);
  }

  std::vector<double> counts_ = std::vector<double>(buckets);
  double total_ = 0;
};

struct ValidationCheck::State {
  CorpusNames valid;

  struct Occurrences {
    std::int64_t first_line = 0;
    std::int64_t unmatched = 0;  // 0 once the source is found in training
  };
  std::unordered_map<std::uint64_t, Occurrences> by_hash;
  std::int64_t remembered = 0;
  std::int64_t shared = 0;
  std::vector<Evidence> first_shared;

  std::vector<SampledPair> profiled;
  std::uint64_t training_pairs = 0;
  LanguageProfile source_language;
  LanguageProfile target_language;

  void report_shared(bool are_dropped, Findings& findings) const;
  void report_swapped(Findings& findings) const;
};

ValidationCheck::ValidationCheck(CorpusNames valid) : state_(std::make_unique<State>()) {
  state_->valid = std::move(valid);
}
ValidationCheck::ValidationCheck(ValidationCheck&& other) noexcept = default;
ValidationCheck& ValidationCheck::operator=(ValidationCheck&& other) noexcept = default;
ValidationCheck::~ValidationCheck() = default;

void ValidationCheck::add_validation(const TextPair& pair) {
  State& state = *state_;

  ++state.by_hash.try_emplace(hash_source(pair.source), State::Occurrences{pair.line})
        .first->second.unmatched;
  ++state.remembered;
  if (state.profiled.size() == most_pairs_profiled) return;
  state.profiled.push_back({std::string(pair.source.substr(0, most_bytes_profiled)),
                            std::string(pair.target.substr(0, most_bytes_profiled))});
}

void ValidationCheck::add_training(const TextPair& pair, const CorpusNames& corpus) {
  State& state = *state_;
  // The start of the text and then one pair in 64 tell the languages well enough.
  ++state.training_pairs;
  if (state.training_pairs <= most_pairs_profiled || mix(state.training_pairs) % 64 == 0) {
    state.source_language.add(pair.source);
    state.target_language.add(pair.target);
  }
  const auto found = state.by_hash.find(hash_source(pair.source));
  if (found == state.by_hash.end()) return;
  if (state.shared == 0) {
    state.first_shared = {
        {fmt::format("{}:{}", state.valid.source_file, found->second.first_line), quote(pair.source)},
        {fmt::format("{}:{}", corpus.source_file, pair.line), "has the same source"}};
  }
  state.shared += std::exchange(found->second.unmatched, 0);
}

// Sound corpora share stock sentences, and dropping those needs no more than a count in the plan.
void ValidationCheck::State::report_shared(bool are_dropped, Findings& findings) const {
  if (shared * 2 <= remembered && (are_dropped || shared < 3 || shared * 200 < remembered)) return;
  Diagnostic leak = Diagnostic::warning(
      "valid-in-train",
      fmt::format("{} of {} in {} also occur in training, {}", format_count(shared),
                  format_count(remembered, "source"), valid.key,
                  are_dropped ? "and those pairs are dropped" : "so its scores will be too good"));
  leak.evidence = first_shared;
  findings.add(
      leak.fixed_by(fmt::format("give {} other text, or leave it out; to train on those pairs all the same, "
                                "add valid-in-train to allow",
                                valid.key)));
}

void ValidationCheck::State::report_swapped(Findings& findings) const {
  // Two sides in one language differ by far less than this.
  constexpr double clear_advantage = 0.5;
  const std::int64_t swapped = std::ranges::count_if(profiled, [&](const SampledPair& pair) {
    return target_language.advantage(pair.source, source_language) +
               source_language.advantage(pair.target, target_language) >
           clear_advantage;
  });
  if (swapped * 2 <= std::ssize(profiled)) return;
  const Diagnostic found =
      Diagnostic::warning("valid-swapped",
                          fmt::format("the languages of {} seem to be the wrong way round", valid.key))
          .at(valid.files(), fmt::format("in {} of {} examined, the source reads like the training target "
                                         "and the target like the training source",
                                         format_count(swapped), format_count(std::ssize(profiled), "pair")));
  if (valid.source_file == valid.target_file) {
    findings.add(found.fixed_by(fmt::format("set {0}.source_column and {0}.target_column", valid.key)));
  } else {
    findings.add(found.fixed_by(
        fmt::format("exchange {0}.source and {0}.target", valid.key),
        {valid.key + ".source=" + valid.target_file, valid.key + ".target=" + valid.source_file}));
  }
}

std::set<std::uint64_t> ValidationCheck::sources(bool only_shared) const {
  std::set<std::uint64_t> hashes;
  for (const auto& [hash, occurrences] : state_->by_hash) {
    if (!only_shared || occurrences.unmatched == 0) hashes.insert(hash);
  }
  return hashes;
}

void ValidationCheck::report(bool shared_are_dropped, Findings& findings) const {
  state_->report_shared(shared_are_dropped, findings);
  state_->report_swapped(findings);
}

}  // namespace verto::data
