#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verto/diagnostic.h"

namespace verto {

struct Axis {
  std::string name;
  std::int64_t size = 0;

  bool operator==(const Axis&) const = default;
};

// The sizes of a tensor, each under the name of what it counts.
class Shape {
 public:
  Shape() = default;
  Shape(std::initializer_list<Axis> axes);
  explicit Shape(std::vector<Axis> axes);  // throws Error for a negative size

  [[nodiscard]] const std::vector<Axis>& axes() const { return axes_; }
  [[nodiscard]] std::vector<std::int64_t> sizes() const;
  [[nodiscard]] std::optional<std::int64_t> size_of(std::string_view axis) const;

  // The number of values. Throws Error if it does not fit in 64 bits.
  [[nodiscard]] std::int64_t count() const;

  // These axis names on other sizes, for a tensor that arrives without names. If the number of sizes
  // differs, names are matched from the last axis, and further leading axes are called "batch".
  [[nodiscard]] Shape with_sizes(const std::vector<std::int64_t>& sizes) const;

  bool operator==(const Shape&) const = default;

 private:
  std::vector<Axis> axes_;
};

// "[vocab=24003, width=512]"
std::string to_string(const Shape& shape);

// Why the values of `from` cannot be laid out as `to`, or nothing if they can. They can when the counts
// agree and each axis named in both keeps its size and its place among the values.
std::optional<Diagnostic> explain_reshape(const Shape& from, const Shape& to);

// Why the tensor called `what` is not of the expected shape, or nothing if it is.
std::optional<Diagnostic> explain_mismatch(std::string_view what, const Shape& actual, const Shape& expected);

// The same checks, throwing Error.
void require_reshape(const Shape& from, const Shape& to);
void require_shape(std::string_view what, const Shape& actual, const Shape& expected);

}  // namespace verto
