#pragma once

#include <httplib.h>
#include <atomic>

namespace verto::server {

// cpp-httplib with limits on what a connection may hold on to. Each has a thread, up to `most_connections`,
// past which it is closed at once. One that is idle for five seconds is closed, and so is one that sends or
// reads at a trickle, which the library's own timeouts, being for each read, would let stay for ever.
class HttpServer : public httplib::Server {
 public:
  explicit HttpServer(int most_connections);

  [[nodiscard]] int connections() const { return connections_; }

 private:
  class Threads;

  bool process_and_close_socket(socket_t socket) override;

  int most_connections_;
  std::atomic<int> connections_ = 0;
};

}  // namespace verto::server
