#pragma once

#include <httplib.h>
#include <string>
#include "server/options.h"

namespace verto::server {

// Who may use the server. Each check throws Refusal.
class Access {
 public:
  explicit Access(const ServerOptions& options);

  // Turns away web pages of other origins, and gives those that are allowed their CORS headers. Anyone may
  // follow a link to a `is_link` address.
  void check_origin(const httplib::Request& request, bool is_link, httplib::Response& response) const;
  // The key is the parameter if that is not empty, or else a bearer token.
  void check_key(const httplib::Request& request, const std::string& parameter) const;

 private:
  [[nodiscard]] bool is_own_host(const std::string& authority) const;

  const ServerOptions& options_;
  bool is_private_;  // only its address keeps strangers out
  std::vector<std::string> origins_;
};

std::string ascii_lower_case(std::string text);

}  // namespace verto::server
