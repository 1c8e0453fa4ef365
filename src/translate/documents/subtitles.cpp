#include <unicode/uchar.h>
#include <algorithm>
#include <cstdlib>
#include <ranges>
#include <utility>
#include "common/io/markup.h"
#include "common/sentence.h"
#include "common/text.h"
#include "translate/documents/splicer.h"
#include "translate/line_text.h"
#include "translate/markup/pattern.h"
#include "translate/markup/tags.h"

namespace verto::translate {
namespace {

// Of "01:02:03,456" or "02:03.456".
double seconds_of(std::string_view time) {
  double seconds = 0;
  for (const auto part : std::views::split(trim_sentence(time.substr(0, time.find_first_of(",."))), ':'))
    seconds = (60 * seconds) + std::strtod(std::string(part.begin(), part.end()).c_str(), nullptr);
  return seconds;
}

class SubtitleReader {
 public:
  SubtitleReader(Splicer& splicer, bool is_webvtt)
      : splicer_(splicer), text_(splicer.text()), is_webvtt_(is_webvtt) {}

  void read() {
    if (is_webvtt_ && !text_.starts_with("WEBVTT")) splicer_.refuse(0, "it does not start with WEBVTT");
    std::vector<Span> block;
    for (std::size_t start = 0; start <= text_.size() + 1;) {
      const std::size_t end = std::min(text_.find('\n', start), std::max(start, text_.size()));
      const std::string_view line =
          start < text_.size() ? trim_sentence(Span{start, end}.of(text_)) : std::string_view();
      if (!line.empty()) {
        const auto begin = static_cast<std::size_t>(line.data() - text_.data());
        block.push_back({begin, begin + line.size()});
      } else if (!block.empty()) {
        read_block(std::exchange(block, {}));
      }
      start = end + 1;
    }
    end_passage();
  }

 private:
  void read_block(const std::vector<Span>& block) {
    static const Pattern timing(
        R"((?:\d{1,4}:)?\d\d?:\d\d?[,.]\d{1,3}[ \t]*-->[ \t]*(?:\d{1,4}:)?\d\d?:\d\d?[,.]\d{1,3})");
    static const Pattern no_cue(R"((?:WEBVTT|NOTE|STYLE|REGION)\b)");
    const auto is_timing = [&](Span line) { return timing.length_at_start(line.of(text_)) > 0; };
    const auto times = std::ranges::find_if(block, is_timing);
    if (is_webvtt_ && times == block.end() && no_cue.length_at_start(block.front().of(text_)) > 0) return;
    if (times == block.end() || times - block.begin() > 1) {
      const Span line = block[block.size() > 1 && !has_words(block.front().of(text_)) ? 1 : 0];
      splicer_.refuse(line.begin, quote(line.of(text_)) + " stands where a cue's times should",
                      "write them as 00:00:01,000 --> 00:00:03,500, and leave no blank line within a cue");
    }
    if (const auto more = std::find_if(times + 1, block.end(), is_timing); more != block.end())
      splicer_.refuse(more->begin, "a cue starts without a blank line before it");

    const std::string_view both = times->of(text_);
    constexpr double longest_pause = 2;  // seconds, within a sentence
    bool is_near = seconds_of(both) - std::exchange(last_end_, seconds_of(both.substr(both.find('>') + 1))) <=
                   longest_pause;
    for (auto line = times + 1; line != block.end(); ++line, is_near = true) add_line(*line, is_near);
  }

  void add_line(Span line, bool is_near) {
    static const Pattern opening(R"((?:<[^<>/][^<>]*+>|\{\\[^{}]*+\}|[-–—♪ ])++)");
    static const Pattern closing(R"((?:</[^<>]{1,40}>|[♪ ]){1,20}$)");
    const std::string_view whole = line.of(text_);
    const std::string_view lead = whole.substr(0, opening.length_at_start(whole));
    Span inner{line.begin + lead.size(),
               line.begin + std::max(lead.size(), closing.find(whole).value_or(Span{whole.size()}).begin)};
    // Tags that enclose only some words must follow those words.
    if (inner.of(text_).find('<') != std::string_view::npos && !whole.starts_with("<v"))
      inner = {line.begin + std::min(lead.find('<'), lead.size()), line.end};

    const std::int32_t last = lines_.empty() ? -1 : last_code_point(lines_.back().of(text_));
    const bool is_open =
        u_isalnum(last) != 0 || last == ',' || last == ';' || last == '>' || last == U'、' || last == U'，';
    const bool is_new_voice = lead.find_first_of("-\xE2") != std::string_view::npos ||
                              lead.starts_with("<v") || whole.starts_with('[') || whole.starts_with('(');
    constexpr std::size_t most_lines = 10;
    if (!is_near || !is_open || is_new_voice || lines_.size() == most_lines || inner.size() == 0)
      end_passage();
    if (inner.size() > 0) lines_.push_back(inner);
    if (whole.find("♪", lead.size()) != std::string_view::npos) end_passage();
  }

  void add_runs(Span line, RichText& runs) {
    for (std::size_t at = line.begin; at < line.end;) {
      // WebVTT's classes and times are in tags too, as in <c.loud> and <00:01.000>.
      if (const std::optional<Tag> tag =
              text_[at] == '<' ? tag_at(text_.substr(0, line.end), at) : std::nullopt) {
        const Inline::Kind kind = tag->kind == Tag::Kind::close ? Inline::Kind::close : Inline::Kind::open;
        runs.push_back(
            splicer_.markup(kind, tag->span, std::string(tag->name.substr(0, tag->name.find('.')))));
        at = tag->span.end;
        continue;
      }
      const Span words{at, at + std::min(Span{at, line.end}.of(text_).find('<', 1), line.end - at)};
      append_text(runs, is_webvtt_ ? decode_references(words.of(text_)) : std::string(words.of(text_)));
      at = words.end;
    }
  }

  // All between two lines, even a cue's number and times, is a gap in one passage.
  void end_passage() {
    if (lines_.empty()) return;
    RichText runs;
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      if (index > 0)
        runs.push_back(
            splicer_.markup(Inline::Kind::gap, {lines_[index - 1].end, lines_[index].begin}, "line"));
      add_runs(lines_[index], runs);
    }
    splicer_.translate({lines_.front().begin, lines_.back().end}, std::move(runs),
                       [&splicer = splicer_, is_webvtt = is_webvtt_](const RichText& translation,
                                                                     const Translated& translated) {
                         return splicer.write(
                             without_empty_lines(translation),
                             [&](std::string_view text) { return escape_cue(text, is_webvtt); }, translated);
                       });
    lines_.clear();
  }

  // A blank line would end its cue.
  static RichText without_empty_lines(const RichText& translation) {
    RichText runs;
    bool has_text = false;
    for (const Inline& run : translation) {
      if (run.is_markup() && run.name == "line" && !std::exchange(has_text, false)) append_text(runs, "…");
      has_text = has_text || has_visible_text(run.text);
      runs.push_back(run);
    }
    if (!has_text) append_text(runs, "…");
    return runs;
  }

  // SRT has no escapes, and only an arrow could be misread.
  static std::string escape_cue(std::string_view text, bool is_webvtt) {
    std::string escaped = is_webvtt ? escape_markup(text) : std::string(text);
    for (std::size_t arrow = 0; (arrow = escaped.find("-->")) != std::string::npos;)
      escaped.replace(arrow, 3, "→");
    return escaped;
  }

  Splicer& splicer_;
  std::string_view text_;
  bool is_webvtt_;
  double last_end_ = 0;
  std::vector<Span> lines_;  // of the passage so far, without the tags and dashes at their ends
};

}  // namespace

void read_subtitles(Splicer& splicer, bool is_webvtt) {
  SubtitleReader(splicer, is_webvtt).read();
}

}  // namespace verto::translate
