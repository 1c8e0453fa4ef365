#include "training/distributed/step_command.h"

#include <array>

namespace verto::training {

// One sum carries both ways: the command, to which the others add zeros, and the count of requests to stop.

bool send_command(Workers& workers, const StepCommand& command) {
  std::array message{static_cast<double>(command.kind),
                     static_cast<double>(command.number),
                     command.rule.learning_rate,
                     static_cast<double>(command.rule.update_number),
                     command.rule.clip_norm,
                     0.0};
  workers.sum(message);
  return message.back() > 0;
}

StepCommand receive_command(Workers& workers, bool was_asked_to_stop) {
  std::array message{0.0, 0.0, 0.0, 0.0, 0.0, was_asked_to_stop ? 1.0 : 0.0};
  workers.sum(message);
  return {static_cast<StepCommand::Kind>(static_cast<int>(message[0])),
          static_cast<std::int64_t>(message[1]),
          {message[2], static_cast<std::int64_t>(message[3]), message[4]}};
}

int follow_commands(Workers& workers, TrainingBackend& backend, data::BatchStream& stream,
                    const std::function<bool()>& should_stop) {
  while (true) {
    const StepCommand command = receive_command(workers, should_stop());
    if (command.kind != StepCommand::Kind::step) return static_cast<int>(command.number);
    backend.take_step(stream.next(), command.number, command.rule, [] {});
  }
}

}  // namespace verto::training
