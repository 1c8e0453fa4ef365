#pragma once

namespace verto {

// Several lambdas as one overload set, as for std::visit.
template <typename... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

}  // namespace verto
