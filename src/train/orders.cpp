#include "train/orders.h"

#include <array>

namespace verto {

// One sum carries both ways: the order, to which the others add zeros, and the count of requests to stop.

bool give_order(Workers& workers, const Order& order) {
  std::array message{static_cast<double>(order.kind), static_cast<double>(order.number), order.scale,
                     order.learning_rate, 0.0};
  workers.sum(message);
  return message.back() > 0;
}

Order take_order(Workers& workers, bool was_asked_to_stop) {
  std::array message{0.0, 0.0, 0.0, 0.0, was_asked_to_stop ? 1.0 : 0.0};
  workers.sum(message);
  return {static_cast<Order::Kind>(static_cast<int>(message[0])), static_cast<std::int64_t>(message[1]),
          message[2], message[3]};
}

int follow_orders(Workers& workers, TrainingBackend& backend, BatchStream& stream,
                  const std::function<bool()>& should_stop) {
  while (true) {
    const Order order = take_order(workers, should_stop());
    if (order.kind == Order::Kind::compute_gradient) {
      backend.compute_gradient(stream.next(), order.number);
    } else if (order.kind == Order::Kind::apply_gradient) {
      backend.apply_gradient(order.scale, order.learning_rate, order.number);
    } else {
      return static_cast<int>(order.number);
    }
  }
}

}  // namespace verto
