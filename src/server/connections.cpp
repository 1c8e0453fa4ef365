#include "server/connections.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>
#include <array>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace verto::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto idle_time = 5s;

bool becomes(int socket, short events, Clock::duration within) {
  pollfd request{.fd = socket, .events = events};
  const auto milliseconds =
      std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(within).count(), 0);
  return TEMP_FAILURE_RETRY(::poll(&request, 1, static_cast<int>(milliseconds))) > 0;
}

// A socket that keeps the server waiting only as long as its bytes have earned: five seconds at most in one
// stretch, and one more second for each 16 kB.
class Connection : public httplib::Stream {
 public:
  explicit Connection(int socket) : socket_(socket) {}

  void begin_request() { patience_ = idle_time; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

  [[nodiscard]] bool is_readable() const override { return !pending_.empty(); }
  [[nodiscard]] bool wait_readable() const override { return is_readable() || wait_for(POLLIN); }
  [[nodiscard]] bool wait_writable() const override { return wait_for(POLLOUT); }

  ssize_t read(char* bytes, std::size_t size) override {
    if (pending_.empty()) {
      const ssize_t count =
          transfer(POLLIN, [&] { return ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT); });
      if (count <= 0) return count;
      pending_ = {buffer_.data(), static_cast<std::size_t>(count)};
    }
    const std::size_t count = pending_.copy(bytes, size);
    pending_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  ssize_t write(const char* bytes, std::size_t size) override {
    return transfer(POLLOUT, [&] { return ::send(socket_, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL); });
  }

  // Closing with bytes unread would reset the connection, and the client might never see why it was refused.
  void linger() {
    ::shutdown(socket_, SHUT_WR);
    const Clock::time_point end = Clock::now() + 1s;
    while (Clock::now() < end && becomes(socket_, POLLIN, end - Clock::now()) &&
           ::recv(socket_, buffer_.data(), buffer_.size(), MSG_DONTWAIT) > 0) {
    }
  }

  void get_remote_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*address*/, int& /*port*/) const override {}
  [[nodiscard]] socket_t socket() const override { return socket_; }
  [[nodiscard]] time_t duration() const override { return 0; }

 private:
  bool wait_for(short events) const {
    const Clock::time_point start = Clock::now();
    const bool is_ready = patience_ > 0s && becomes(socket_, events, patience_);
    patience_ -= Clock::now() - start;
    return is_ready;
  }

  ssize_t transfer(short events, const auto& attempt) {
    ssize_t count = attempt();
    while (count < 0 && errno == EAGAIN && wait_for(events)) count = attempt();
    if (count > 0) patience_ = std::min<Clock::duration>(patience_ + (count * 60us), idle_time);
    has_failed_ = has_failed_ || count <= 0;
    return count;
  }

  int socket_;
  mutable Clock::duration patience_ = idle_time;
  bool has_failed_ = false;
  std::array<char, 1 << 14> buffer_{};
  std::string_view pending_;  // of buffer_
};

// The library says "Connection: close" with every error, but leaves the closing to the client.
thread_local bool has_answered_with_error = false;

}  // namespace

class HttpServer::Threads : public httplib::TaskQueue {
 public:
  explicit Threads(HttpServer& server) : server_(server) {}

  bool enqueue(std::function<void()> serve) override {
    const std::scoped_lock lock(mutex_);
    if (server_.connections_ >= server_.most_connections_) return false;
    try {
      std::thread([this, serve = std::move(serve)] {
        serve();
        const std::scoped_lock ending(mutex_);
        if (--server_.connections_ == 0) all_ended_.notify_one();
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++server_.connections_;
    return true;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    all_ended_.wait(lock, [&] { return server_.connections_ == 0; });
  }

 private:
  HttpServer& server_;
  std::mutex mutex_;
  std::condition_variable all_ended_;
};

HttpServer::HttpServer(int most_connections) : most_connections_(most_connections) {
  new_task_queue = [this] { return new Threads(*this); };
  set_tcp_nodelay(true);
  set_keep_alive_timeout(idle_time);
  set_keep_alive_max_count(1'000'000);
  // The library's own choice, SO_REUSEPORT, would let a second server take half of the requests unnoticed.
  set_socket_options([](socket_t socket) {
    const int yes = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  set_post_routing_handler([](const httplib::Request& /*request*/, httplib::Response& response) {
    has_answered_with_error = response.status >= 400;
  });
}

bool HttpServer::process_and_close_socket(socket_t socket) {
  Connection connection(socket);
  const auto is_stopping = [&] { return svr_sock_ == INVALID_SOCKET; };
  const auto has_request = [&] {
    const Clock::time_point start = Clock::now();
    while (!connection.is_readable() && !becomes(socket, POLLIN, 250ms)) {
      // Idle connections make way for new ones.
      const bool is_crowded = 4 * connections_ > 3 * most_connections_;
      if (is_stopping() || Clock::now() - start >= (is_crowded ? 1s : idle_time)) return false;
    }
    return true;
  };
  for (bool is_last = false; !is_last && has_request();) {
    connection.begin_request();
    is_last = is_stopping();
    const bool was_answered = process_request(connection, "", 0, "", 0, is_last, is_last, nullptr);
    if (connection.has_failed()) break;
    is_last = is_last || !was_answered || has_answered_with_error;
    if (is_last) connection.linger();
  }
  ::close(socket);
  return true;
}

}  // namespace verto::server
