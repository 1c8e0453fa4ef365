#include "training/distributed/step_command.h"

#include <array>

namespace verto {

// One sum carries both ways: the order, to which the others add zeros, and the count of requests to stop.

bool give_order(Workers& workers, const Order& order) {
  std::array message{static_cast<double>(order.kind),
                     static_cast<double>(order.number),
                     order.rule.learning_rate,
                     static_cast<double>(order.rule.update_number),
                     order.rule.clip_norm,
                     0.0};
  workers.sum(message);
  return message.back() > 0;
}

Order take_order(Workers& workers, bool was_asked_to_stop) {
  std::array message{0.0, 0.0, 0.0, 0.0, 0.0, was_asked_to_stop ? 1.0 : 0.0};
  workers.sum(message);
  return {static_cast<Order::Kind>(static_cast<int>(message[0])),
          static_cast<std::int64_t>(message[1]),
          {message[2], static_cast<std::int64_t>(message[3]), message[4]}};
}

int follow_orders(Workers& workers, TrainingBackend& backend, BatchStream& stream,
                  const std::function<bool()>& should_stop) {
  while (true) {
    const Order order = take_order(workers, should_stop());
    if (order.kind != Order::Kind::step) return static_cast<int>(order.number);
    backend.take_step(stream.next(), order.number, order.rule, [] {});
  }
}

}  // namespace verto
