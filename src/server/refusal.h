#pragma once

#include <stdexcept>
#include <string>

namespace verto::server {

// Ends a request with this status, and the message as its "error".
class Refusal : public std::runtime_error {
 public:
  Refusal(int status, const std::string& message) : std::runtime_error(message), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

// Each of the two languages is known, but no model goes from the one into the other.
class MissingPair : public Refusal {
 public:
  explicit MissingPair(const std::string& message) : Refusal(400, message) {}
};

}  // namespace verto::server
