#include "verto/shape.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace verto {
namespace {

using Reasons = std::vector<std::string>;

// Axes named in both shapes whose sizes differ.
Reasons resized_axes(const Shape& actual, const Shape& expected) {
  Reasons reasons;
  for (const Axis& axis : actual.axes()) {
    // A name may stand twice, as in [width, width], so an exact match anywhere clears the axis.
    if (std::ranges::count(actual.axes(), axis) <= std::ranges::count(expected.axes(), axis)) continue;
    const auto wanted = std::ranges::find_if(
        expected.axes(), [&](const Axis& other) { return other.name == axis.name && other != axis; });
    if (wanted == expected.axes().end()) continue;
    std::string reason = fmt::format("{} is {}, expected {}", axis.name, axis.size, wanted->size);
    if (std::ranges::find(reasons, reason) == reasons.end()) reasons.push_back(std::move(reason));
  }
  return reasons;
}

// The axes of `shape` that `other` does not name.
Shape axes_only_in(const Shape& shape, const Shape& other) {
  std::vector<Axis> own;
  for (const Axis& axis : shape.axes()) {
    if (!other.size_of(axis.name)) own.push_back(axis);
  }
  return Shape(own);
}

Reasons extra_and_missing_axes(const Shape& actual, const Shape& expected) {
  Reasons reasons;
  const Shape extra = axes_only_in(actual, expected);
  const Shape missing = axes_only_in(expected, actual);
  for (const Axis& axis : extra.axes()) reasons.push_back(fmt::format("the {} axis is extra", axis.name));
  for (const Axis& axis : missing.axes()) reasons.push_back(fmt::format("the {} axis is missing", axis.name));
  return reasons;
}

// For counts that differ although every shared axis agrees.
Reasons regrouping_reasons(const Shape& from, const Shape& to) {
  const Shape given = axes_only_in(from, to);
  const Shape wanted = axes_only_in(to, from);
  if (given.axes().empty() || wanted.axes().empty()) return extra_and_missing_axes(from, to);

  Reasons remedies;
  for (const Axis& axis : wanted.axes()) {
    const std::int64_t others = axis.size == 0 ? 0 : wanted.count() / axis.size;
    if (others != 0 && given.count() % others == 0) {
      remedies.push_back(fmt::format("{} would have to be {}", axis.name, given.count() / others));
    }
  }
  std::string reason = fmt::format("{} holds {} but {} holds {}", to_string(given), given.count(),
                                   to_string(wanted), wanted.count());
  if (!remedies.empty()) reason += fmt::format(", so {}", fmt::join(remedies, ", or "));
  return {reason};
}

// How far apart neighbours along the last axis of that name lie in row-major order.
std::int64_t stride_of(const Shape& shape, std::string_view name) {
  std::int64_t stride = 1;
  for (auto axis = shape.axes().rbegin(); axis->name != name; ++axis) stride *= axis->size;
  return stride;
}

Reasons moved_axes(const Shape& from, const Shape& to) {
  Reasons reasons;
  if (from.count() == 0) return reasons;
  for (const Axis& axis : from.axes()) {
    if (axis.size > 1 && to.size_of(axis.name) && stride_of(from, axis.name) != stride_of(to, axis.name)) {
      reasons.push_back(fmt::format("{} changes place, which takes a transpose", axis.name));
    }
  }
  return reasons;
}

}  // namespace

Shape::Shape(std::initializer_list<Axis> axes) : Shape(std::vector<Axis>(axes)) {}

Shape::Shape(std::vector<Axis> axes) : axes_(std::move(axes)) {
  for (const Axis& axis : axes_) {
    if (axis.size >= 0) continue;
    throw Error(Diagnostic::error("invalid-shape", fmt::format("{} has a negative size", to_string(*this)))
                    .fixed_by(fmt::format("give {} a size of 0 or more", axis.name)));
  }
}

std::vector<std::int64_t> Shape::sizes() const {
  std::vector<std::int64_t> sizes;
  sizes.reserve(axes_.size());
  for (const Axis& axis : axes_) sizes.push_back(axis.size);
  return sizes;
}

std::optional<std::int64_t> Shape::size_of(std::string_view axis) const {
  const auto found = std::ranges::find(axes_, axis, &Axis::name);
  return found == axes_.end() ? std::nullopt : std::optional(found->size);
}

std::int64_t Shape::count() const {
  std::int64_t count = 1;
  for (const Axis& axis : axes_) {
    if (!__builtin_mul_overflow(count, axis.size, &count)) continue;
    throw Error(Diagnostic::error("invalid-shape", fmt::format("{} holds more values than 64 bits can count",
                                                               to_string(*this)))
                    .fixed_by("lower the largest of these sizes"));
  }
  return count;
}

Shape Shape::with_sizes(const std::vector<std::int64_t>& sizes) const {
  std::vector<Axis> axes(sizes.size());
  for (std::size_t back = 1; back <= sizes.size(); ++back) {
    axes[sizes.size() - back] = {back <= axes_.size() ? axes_[axes_.size() - back].name : "batch",
                                 sizes[sizes.size() - back]};
  }
  return Shape(axes);
}

std::string to_string(const Shape& shape) {
  std::vector<std::string> axes;
  axes.reserve(shape.axes().size());
  for (const Axis& axis : shape.axes()) axes.push_back(fmt::format("{}={}", axis.name, axis.size));
  return fmt::format("[{}]", fmt::join(axes, ", "));
}

std::optional<Diagnostic> explain_reshape(const Shape& from, const Shape& to) {
  Reasons reasons = resized_axes(from, to);
  if (reasons.empty()) {
    if (from.count() == to.count()) {
      reasons = moved_axes(from, to);
      if (reasons.empty()) return std::nullopt;
    } else {
      reasons = regrouping_reasons(from, to);
    }
  }
  if (reasons.empty()) reasons.emplace_back("an axis is repeated");
  return Diagnostic::error("reshape-mismatch",
                           fmt::format("cannot reshape {} ({} values) to {} ({} values): {}", to_string(from),
                                       from.count(), to_string(to), to.count(), fmt::join(reasons, "; ")))
      .fixed_by("make the named axis agree where the two shapes are set");
}

std::optional<Diagnostic> explain_mismatch(std::string_view what, const Shape& actual,
                                           const Shape& expected) {
  if (actual == expected) return std::nullopt;
  Reasons reasons = extra_and_missing_axes(actual, expected);
  const Reasons resized = resized_axes(actual, expected);
  reasons.insert(reasons.end(), resized.begin(), resized.end());
  if (reasons.empty()) {
    reasons.emplace_back(actual.axes().size() == expected.axes().size() ? "the axes are in another order"
                                                                        : "an axis is repeated");
  }
  std::string fix = "make the named axis agree where the two shapes are set";
  if (actual.size_of("batch") && !expected.size_of("batch")) {
    fix = "pass one example at a time, or declare the batch axis";
  } else if (!actual.size_of("batch") && expected.size_of("batch")) {
    fix = "give the example a batch axis of size 1";
  }
  return Diagnostic::error("shape-mismatch", fmt::format("{} is {}, expected {}: {}", what, to_string(actual),
                                                         to_string(expected), fmt::join(reasons, "; ")))
      .fixed_by(fix);
}

void require_reshape(const Shape& from, const Shape& to) {
  if (auto problem = explain_reshape(from, to)) throw Error(std::move(*problem));
}

void require_shape(std::string_view what, const Shape& actual, const Shape& expected) {
  if (auto problem = explain_mismatch(what, actual, expected)) throw Error(std::move(*problem));
}

}  // namespace verto
