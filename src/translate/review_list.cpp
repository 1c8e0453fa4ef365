#include "translate/review_list.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include "common/text.h"

namespace verto::translate {

void ReviewList::add(const std::vector<std::string>& flags, std::int64_t line) {
  constexpr std::size_t most_listed = 10;
  ++all_;
  flagged_ += flags.empty() ? 0 : 1;
  for (const std::string& flag : flags) {
    Flagged& flagged = by_flag_[flag];
    ++flagged.count;
    if (flagged.first_lines.size() < most_listed) flagged.first_lines.push_back(line);
  }
}

std::optional<Diagnostic> ReviewList::summary(const std::string& name, std::string_view unit) const {
  if (flagged_ == 0) return std::nullopt;
  Diagnostic note =
      Diagnostic::note("needs-review", fmt::format("{} of {} from {} need{} a look", format_count(flagged_),
                                                   format_count(all_, unit), name, flagged_ == 1 ? "s" : ""));
  for (const auto& [flag, flagged] : by_flag_) {
    const std::int64_t rest = flagged.count - std::ssize(flagged.first_lines);
    note = note.at(
        flag, fmt::format("line{} {}{}", flagged.count == 1 ? "" : "s", fmt::join(flagged.first_lines, ", "),
                          rest == 0 ? "" : " and " + format_count(rest) + " more"));
  }
  return note.fixed_by("read those translations; --format jsonl gives the flags and the confidence of each");
}

}  // namespace verto::translate
