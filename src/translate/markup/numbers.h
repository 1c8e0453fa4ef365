#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>
#include "translate/markup/rich_text.h"

namespace verto::translate {

// A number of three or more digits in a source.
struct Number {
  Span span;
  std::string digits;
  std::string spelling;  // with the target's separators
  std::string value;     // the same without any between thousands; empty for a label such as 3.14.2
};

// How numbers pass from one language to another. Immutable.
class NumberRules {
 public:
  // Unless both languages are known, separators stay as they are.
  NumberRules(const std::string& source_language, const std::string& target_language);

  // Times of day are none, and of a date only its year is.
  [[nodiscard]] std::vector<Number> numbers_in(std::string_view source) const;

  // Where a translation has the number's digits, outside `taken`.
  [[nodiscard]] static std::optional<Span> find(const Number& number, std::string_view translation,
                                                std::span<const Span> taken);
  // Whether what was found there means the same to the target's readers.
  [[nodiscard]] bool is_spelt_right(const Number& number, std::string_view found) const;

  // One of the languages counts in ten thousands or in lakhs, so that a right translation may have other
  // digits.
  [[nodiscard]] bool regroups() const { return regroups_; }

 private:
  struct Separators {
    std::string decimal;
    std::string group;
  };

  static std::optional<Separators> separators_of(const std::string& language);
  void respell(Number& number, std::string_view source) const;

  std::optional<Separators> source_;
  std::optional<Separators> target_;
  bool regroups_ = false;
};

}  // namespace verto::translate
