#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace verto::server {

struct ServerOptions {
  std::string host = "127.0.0.1";
  std::int64_t port = 5000;                  // 0 takes any that is free
  std::vector<std::string> api_keys;         // none: no key is asked for
  bool is_open = false;                      // it may listen beyond loopback without keys
  std::vector<std::string> allowed_origins;  // of web pages; "*" is any
  std::string glossary;                      // a file
  std::int64_t max_body_mb = 16;
  std::int64_t max_queue = 256;       // requests that are being read or translated
  std::int64_t char_limit = 100'000;  // of one text
  // Is told, from any thread, why a request failed through no fault of its own. It gets no user's text.
  std::function<void(const std::string&)> on_failure = [](const std::string& /*reason*/) {};

  // In an address, a character takes up to 12 bytes.
  [[nodiscard]] std::int64_t query_char_limit() const { return std::min<std::int64_t>(char_limit, 20'000); }
  [[nodiscard]] std::int64_t max_body_bytes() const { return max_body_mb << 20; }
};

}  // namespace verto::server
