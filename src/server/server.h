#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>
#include "server/options.h"
#include "verto/translator.h"

namespace verto::server {

// Throws Error if strangers could reach the server without its owner having said so, or an origin is
// malformed.
void require_safe(const ServerOptions& options);

// Speaks LibreTranslate's API for some models. It logs no text.
class Server {
 public:
  // Starts to listen. Throws Error.
  Server(std::vector<Translator> translators, ServerOptions options);
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server();

  [[nodiscard]] std::string url() const;
  [[nodiscard]] std::string describe() const;  // its language pairs

  // Serves until `should_stop`, which another thread asks often, and then finishes the requests in hand.
  void run(const std::function<bool()>& should_stop);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace verto::server
