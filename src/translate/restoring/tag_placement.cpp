#include "translate/restoring/tag_placement.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

namespace verto::translate {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();

// A pair of tags with all between them, or a mark. Ranges count words.
struct Element {
  const Code* first = nullptr;
  const Code* last = nullptr;  // null for a mark
  Span source;
  Span target;
  std::vector<Element> children;
};

std::size_t words_before(const Code& code, std::span<const Span> words) {
  return std::ranges::lower_bound(words, code.offset, {}, &Span::begin) - words.begin();
}

// A tag whose partner lies in another sentence is a mark here.
std::vector<Element> elements_of(const MarkedText& source, std::span<const Span> words) {
  std::vector<Element> elements;
  std::vector<std::size_t> open;
  for (const Code& code : source.codes) {
    if (code.role == Code::Role::object) continue;
    const std::size_t place = words_before(code, words);
    if (code.role != Code::Role::close || open.empty()) {
      if (code.role == Code::Role::open) open.push_back(elements.size());
      elements.push_back({&code, nullptr, {place, place}});
      continue;
    }
    const auto pair = elements.begin() + static_cast<std::ptrdiff_t>(open.back());
    open.pop_back();
    pair->last = &code;
    pair->source.end = place;
    std::move(pair + 1, elements.end(), std::back_inserter(pair->children));
    elements.erase(pair + 1, elements.end());
  }
  return elements;
}

// The run of words that no sibling has, and that belongs most to the element. It is empty only if none is
// left.
std::pair<double, Span> best_range(const Element& element, const Element& parent,
                                   std::span<const TargetWord> words,
                                   const std::vector<const Element*>& owners) {
  if (element.source == parent.source) return {0, parent.target};
  std::pair<double, Span> best{impossible, {parent.target.end, parent.target.end}};
  double sum = 0;
  for (std::size_t begin = parent.target.begin, word = begin; word < parent.target.end; ++word) {
    if (owners[word] == nullptr) {
      sum += weight_within(words[word], element.source) - (weight_within(words[word], parent.source) / 2);
      if (sum > best.first) best = {sum, {begin, word + 1}};
    }
    if (owners[word] != nullptr || sum <= 0) std::tie(sum, begin) = std::pair(0.0, word + 1);
  }
  return best;
}

void place_children(Element& parent, std::span<const TargetWord> words) {
  std::vector<const Element*> owners(words.size());
  std::vector<std::pair<double, Element*>> pairs;
  for (Element& child : parent.children) {
    if (child.source.size() > 0) pairs.emplace_back(best_range(child, parent, words, owners).first, &child);
  }
  // The surest choose first.
  std::ranges::stable_sort(pairs, std::ranges::greater(), [](const auto& pair) {
    return pair.first / static_cast<double>(pair.second->source.size());
  });
  for (const auto& [merit, child] : pairs) {
    child->target = best_range(*child, parent, words, owners).second;
    for (std::size_t word = child->target.begin; word < child->target.end; ++word) owners[word] = child;
  }

  std::set<std::size_t> later;  // the inner places in the source whose marks are still to be placed
  for (const Element& child : parent.children) {
    if (child.source.size() == 0 && child.source.begin < parent.source.end) later.insert(child.source.begin);
  }
  Span last{parent.source.begin, parent.target.begin};  // where the last mark was, and where it went
  for (Element& child : parent.children) {
    const std::size_t at = child.source.begin;
    if (child.source.size() == 0) {
      // Words that lay between two marks should leave some there.
      const auto bonus = [&](std::size_t place) {
        if (place > 0 && place < words.size() && owners[place] != nullptr &&
            owners[place] == owners[place - 1])
          return impossible;
        if (place == last.end || place + std::max<std::size_t>(later.size(), 1) > parent.target.end)
          return -1000.0;
        // No line starts with a comma.
        if (child.first->content.back().takes_space && words[place].gap.empty() &&
            spelling_of(words[place].content).find_first_of(",.;:!?)") == 0)
          return -500.0;
        // An index, or the mark of a footnote, follows its word wherever that goes.
        const Inline& start = child.first->content.front();
        const bool is_attached = child.first->role == Code::Role::mark && start.kind != Inline::Kind::gap &&
                                 start.kind != Inline::Kind::text;
        return is_attached ? 4.0 * words[place - 1].weights[at - 1] : 0.0;
      };
      const std::size_t place = at == parent.source.end && at != last.begin ? parent.target.end
                                : at == last.begin
                                    ? last.end
                                    : best_split(words, {last.end, parent.target.end}, at, bonus);
      child.target = {place, place};
      last = {at, place};
      later.erase(at);
    }
    if (!child.children.empty()) place_children(child, words);
  }
  std::ranges::stable_sort(parent.children, {}, [](const Element& child) {
    return std::pair(child.target.begin, child.target.end);
  });
}

class TagWriter {
 public:
  TagWriter(const MarkedText& source, std::span<const TargetWord> words) : source_(source), words_(words) {}

  void write(const Element& parent) {
    for (const Element& child : parent.children) {
      write_words_until(child.target.begin);
      write_code(*child.first);
      write(child);
      if (child.last != nullptr) write_code(*child.last);
    }
    write_words_until(parent.target.end);
  }

  RichText runs;

 private:
  void write_gap() {
    if (next_ < words_.size() && !std::exchange(has_gap_, true)) append_text(runs, words_[next_].gap);
  }

  void write_words_until(std::size_t end) {
    for (; next_ < end; ++next_, has_gap_ = false) {
      write_gap();
      runs.insert(runs.end(), words_[next_].content.begin(), words_[next_].content.end());
    }
  }

  // It keeps to its side of a space.
  void write_code(const Code& code) {
    const std::string_view text = source_.text;
    const bool precedes_word = code.role == Code::Role::open && !text.substr(code.offset).starts_with(' ');
    if (precedes_word || text.substr(0, code.offset).ends_with(' ')) write_gap();
    runs.insert(runs.end(), code.content.begin(), code.content.end());
  }

  const MarkedText& source_;
  std::span<const TargetWord> words_;
  std::size_t next_ = 0;
  bool has_gap_ = false;  // that before the next word is written
};

}  // namespace

double weight_within(const TargetWord& word, Span source) {
  const auto weights = std::span(word.weights).subspan(source.begin, source.size());
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

bool has_inner_code(const MarkedText& source, std::span<const Span> source_words) {
  return std::ranges::any_of(source.codes, [&](const Code& code) {
    const std::size_t place = words_before(code, source_words);
    return code.role != Code::Role::object && place > 0 && place < source_words.size();
  });
}

std::size_t best_split(std::span<const TargetWord> words, Span range, std::size_t source_word,
                       const std::function<double(std::size_t)>& bonus) {
  std::pair<double, std::size_t> best{impossible, range.end};
  double sum = 0;  // how much more the words so far belong before the split than after
  for (std::size_t place = range.begin; place <= range.end; ++place) {
    if (sum + bonus(place) > best.first) best = {sum + bonus(place), place};
    if (place == range.end) break;
    sum += weight_within(words[place], {0, source_word}) -
           weight_within(words[place], {source_word, words[place].weights.size()});
  }
  return best.second;
}

RichText place_tags(const MarkedText& source, std::span<const Span> source_words,
                    std::span<const TargetWord> words) {
  Element root{.source = {0, source_words.size()},
               .target = {0, words.size()},
               .children = elements_of(source, source_words)};
  place_children(root, words);
  TagWriter writer(source, words);
  writer.write(root);
  return std::move(writer.runs);
}

}  // namespace verto::translate
