#include "search/beam.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace verto {

Beam::Beam(std::int32_t sentence, std::int64_t max_length, const OutputRules& rules,
           const SearchOptions& options)
    : rules_(rules), options_(options), max_length_(max_length), open_{{.parent_row = sentence}} {}

void Beam::append_rows(std::vector<DecoderRow>& rows) {
  first_row_ = static_cast<std::int32_t>(rows.size());
  for (const Open& open : open_) {
    rows.push_back({open.parent_row, open.tokens.empty() ? rules_.end : open.tokens.back()});
  }
}

void Beam::advance(std::span<const Candidate> candidates, int count) {
  ++length_;
  std::vector<Open> kept;
  std::int64_t rank = 0;
  for (const Extension& extension : ranked_extensions(candidates, count)) {
    if (std::ssize(kept) == options_.beam) break;
    if (extension.token != rules_.end) {
      kept.push_back({open_[extension.open].tokens, extension.log_probability, first_row_ + extension.open});
      kept.back().tokens.push_back(extension.token);
    } else if (rank < options_.beam) {
      // An ending must earn a place in the beam, but does not keep it: the beam never narrows.
      end(extension);
    }
    ++rank;
  }
  open_ = std::move(kept);
  if (length_ >= max_length_) stop_at_limit();
  if (!is_done() && !is_worth_continuing()) open_.clear();
}

std::vector<Beam::Extension> Beam::ranked_extensions(std::span<const Candidate> candidates, int count) const {
  std::vector<Extension> extensions;
  for (std::int32_t open = 0; std::cmp_less(open, open_.size()); ++open) {
    const std::size_t row = first_row_ + open;
    for (const Candidate& candidate : candidates.subspan(row * count, count)) {
      if (!std::isfinite(candidate.log_probability)) continue;
      if (candidate.token == rules_.end && rules_.is_blank(open_[open].tokens)) continue;
      extensions.push_back({open, candidate.token, open_[open].log_probability + candidate.log_probability});
    }
  }
  std::ranges::stable_sort(extensions, std::ranges::greater(), &Extension::log_probability);
  return extensions;
}

void Beam::end(const Extension& extension) {
  ++ended_;
  if (beats_best(extension.log_probability, length_)) {
    best_ = {open_[extension.open].tokens, length_, extension.log_probability};
  }
}

void Beam::stop_at_limit() {
  const auto cut =
      std::ranges::find_if(open_, [&](const Open& open) { return !rules_.is_blank(open.tokens); });
  if (cut != open_.end() && beats_best(cut->log_probability, length_)) {
    if (ended_ == 0) best_ = {cut->tokens, length_, cut->log_probability};
    best_.reached_limit = true;
  }
  open_.clear();
}

// Until a beam's worth of hypotheses have ended, search goes on while any could still win, that is, if all
// its further tokens were certain. After that, it goes on while one is ahead as it stands: stopping on the
// count alone would let a few poor, short endings cut off the best hypothesis.
bool Beam::is_worth_continuing() const {
  return beats_best(open_.front().log_probability, ended_ < options_.beam ? max_length_ : length_);
}

bool Beam::beats_best(double log_probability, std::int64_t length) const {
  return best_.length == 0 ||
         normalized_score(log_probability, length, options_.length_penalty) >
             normalized_score(best_.log_probability, best_.length, options_.length_penalty);
}

}  // namespace verto
