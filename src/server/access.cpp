#include "server/access.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <algorithm>
#include <array>
#include <cctype>
#include "server/refusal.h"
#include "server/server.h"

namespace verto::server {
namespace {

bool is_loopback(const std::string& host) {
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), nullptr, nullptr, &found) != 0) return false;
  bool are_all = true;
  for (const addrinfo* address = found; address != nullptr; address = address->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(address->ai_addr, address->ai_addrlen, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    are_all = are_all &&
              (std::string_view(text.data()).starts_with("127.") || std::string_view(text.data()) == "::1");
  }
  ::freeaddrinfo(found);
  return are_all;
}

// "example.org:8080" of "https://example.org:8080"; empty without a scheme.
std::string authority_of(const std::string& origin) {
  const std::size_t mark = origin.find("://");
  return mark == std::string::npos ? "" : origin.substr(mark + 3);
}

// As a browser would send it.
std::string plain_origin(std::string origin) {
  origin = ascii_lower_case(origin);
  if (origin.ends_with('/')) origin.pop_back();
  if (origin.ends_with(origin.starts_with("https:") ? ":443" : ":80")) origin.erase(origin.rfind(':'));
  return origin;
}

// Its time tells nothing of how much matched.
bool is_same_secret(const std::string& given, const std::string& secret) {
  std::size_t difference = given.size() ^ secret.size();
  for (std::size_t index = 0; index < given.size(); ++index)
    difference |= static_cast<unsigned char>(given[index] ^ secret[index % secret.size()]);
  return difference == 0;
}

}  // namespace

std::string ascii_lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char byte) { return std::tolower(byte); });
  return text;
}

void require_safe(const ServerOptions& options) {
  if (options.api_keys.empty() && !options.is_open && !is_loopback(options.host)) {
    throw Error(
        Diagnostic::error("unprotected-server", "anyone who can reach that address could use the server")
            .at("--host", "is \"" + options.host + "\", which is not a loopback address")
            .fixed_by("give --api-key-file or, if it is meant to be open to all, --open"));
  }
  for (const std::string& origin : options.allowed_origins) {
    const std::string authority = authority_of(plain_origin(origin));
    if (origin == "*" || (!authority.empty() && authority.find_first_of("/* ,") == std::string::npos))
      continue;
    throw Error(Diagnostic::error("bad-value", "an origin is a scheme and a host, and perhaps a port")
                    .at("--allow-origin", "is " + origin)
                    .fixed_by("write it as in https://example.org, or give * for every page"));
  }
}

Access::Access(const ServerOptions& options)
    : options_(options), is_private_(options.api_keys.empty() && !options.is_open) {
  std::ranges::transform(options.allowed_origins, std::back_inserter(origins_), plain_origin);
}

bool Access::is_own_host(const std::string& authority) const {
  const std::string host = authority.substr(0, authority.find(':'));
  in_addr address{};
  return host.empty() || host.starts_with('[') || ::inet_pton(AF_INET, host.c_str(), &address) == 1 ||
         host == "localhost" || host.ends_with(".localhost") || host == ascii_lower_case(options_.host) ||
         std::ranges::count(origins_, authority, authority_of) > 0;
}

void Access::check_origin(const httplib::Request& request, bool is_link, httplib::Response& response) const {
  const std::string host = ascii_lower_case(request.get_header_value("Host"));
  // A page can point a name of its own at 127.0.0.1, and is then of the same origin.
  if (is_private_ && !is_own_host(host))
    throw Refusal(403,
                  "This server does not answer to that host name; start it with --allow-origin for the name, "
                  "or with --api-key-file");

  const std::string origin = request.get_header_value("Origin");
  const bool allows_any = std::ranges::count(origins_, "*") > 0;
  if (!origin.empty() && (allows_any || std::ranges::count(origins_, ascii_lower_case(origin)) > 0)) {
    response.set_header("Access-Control-Allow-Origin", allows_any ? "*" : origin);
    response.set_header("Access-Control-Allow-Methods", "GET, POST");
    response.set_header("Access-Control-Allow-Headers", "Authorization, Content-Type");
    response.set_header("Access-Control-Max-Age", "600");
    return;
  }
  // A browser sends a form or fetches an image without asking first, so withholding the answer is not enough.
  const std::string site = request.get_header_value("Sec-Fetch-Site");
  const bool is_followed = is_link && request.get_header_value("Sec-Fetch-Mode") == "navigate";
  const bool is_foreign = site.empty() ? !origin.empty() && authority_of(ascii_lower_case(origin)) != host
                                       : site != "same-origin" && site != "none";
  if (is_foreign && !is_followed)
    throw Refusal(403, "Web pages of that origin may not use this server; start it with --allow-origin");
}

void Access::check_key(const httplib::Request& request, const std::string& parameter) const {
  if (options_.api_keys.empty()) return;
  constexpr std::string_view scheme = "bearer ";
  const std::string authorization = request.get_header_value("Authorization");
  const std::string key = parameter.empty() && ascii_lower_case(authorization).starts_with(scheme)
                              ? authorization.substr(scheme.size())
                              : parameter;
  // Clients know these two by their wording.
  if (key.empty()) throw Refusal(400, "Please contact the server operator to get an API key");
  if (std::ranges::count_if(options_.api_keys,
                            [&](const std::string& secret) { return is_same_secret(key, secret); }) == 0)
    throw Refusal(403, "Invalid API key");
}

}  // namespace verto::server
