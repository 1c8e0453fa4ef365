#include "training/distributed/workers.h"

#include <cstdlib>

namespace verto::training {
namespace {

class LoneWorker : public Workers {
 public:
  [[nodiscard]] Rank rank() const override { return {}; }
  void sum(std::span<float> /*values*/) override {}
  void sum(std::span<double> /*values*/) override {}
  void broadcast(std::span<std::byte> /*bytes*/) override {}
  [[noreturn]] void abort(int status) override { std::_Exit(status); }
};

}  // namespace

Workers& lone_worker() {
  static LoneWorker worker;
  return worker;
}

}  // namespace verto::training
