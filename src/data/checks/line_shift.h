#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace verto::data {

// Where two sides fall out of step.
struct Slip {
  std::int64_t line = 0;  // approximate
  int shift = 0;          // source line n goes with target line n + shift; 0 when no near line fits
};

// "from here on, each source line fits the target 1 line later"
std::string describe_slip(const Slip& slip);

// From one line to the next, a text and its translation grow or shrink together, and turn into questions
// together, whatever the languages. This looks for a stretch in which those steps agree only with one side
// shifted.
class AlignmentCheck {
 public:
  void add(std::string_view source, std::string_view target, std::int64_t line);

  // Only where a shift restores the match, for a good part of the text.
  [[nodiscard]] std::optional<Slip> certain_slip() const;
  // Takes less evidence, and also sides that merely stop agreeing: for sides that differ in length.
  [[nodiscard]] std::optional<Slip> likely_slip() const;

 private:
  static constexpr int widest_shift = 16;
  static constexpr int block = 64;
  // The window holds the block judged before, the block to judge, and a margin for shifts on each side.
  static constexpr int judged = widest_shift + block;
  static constexpr int window = judged + block + widest_shift;

  struct Side {
    std::array<std::int8_t, window> steps{};  // 0: no clear change from the line before
    std::int64_t last_length = 0;
    int last_mood = 0;

    void add(std::string_view text, int position);
  };

  // A cumulative sum that starts afresh whenever it falls to zero.
  struct Suspicion {
    int weight = 0;
    std::int64_t since_line = 0;
  };

  struct Votes {
    int agree = 0;
    int differ = 0;
  };

  void judge_block();
  void weigh(int shift, int evidence);
  [[nodiscard]] Votes count_votes(int shift) const;
  [[nodiscard]] std::int64_t onset(int shift) const;
  [[nodiscard]] std::optional<Slip> strongest() const;
  [[nodiscard]] AlignmentCheck finished() const;

  Side source_;
  Side target_;
  std::array<std::int64_t, window> lines_{};
  int filled_ = judged;
  std::array<Suspicion, 2 * widest_shift + 1> suspicions_{};  // by shift; the middle one is "nothing fits"
  std::int64_t pairs_ = 0;

  // The stretch with the most weight so far.
  std::optional<Slip> slip_;
  int slip_weight_ = 0;
};

}  // namespace verto::data
