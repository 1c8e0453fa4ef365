#include "server/server.h"

#include <fmt/ranges.h>
#include <sys/resource.h>
#include <cstring>
#include <thread>
#include "server/access.h"
#include "server/api.h"
#include "server/assets.h"
#include "server/connections.h"

namespace verto::server {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using httplib::Request;
using httplib::Response;

constexpr std::string_view download_route = "/download_file/";

void answer_with(const Json& body, Response& response) {
  response.set_content(body.dump(-1, ' ', false, Json::error_handler_t::replace), "application/json");
}

void refuse(int status, const std::string& message, Response& response) {
  response.status = status;
  if (status == 429) response.set_header("Retry-After", "1");
  answer_with({{"error", message}}, response);
}

// Only a problem with what the client sent is explained, since others name the server's files.
void refuse_for(const std::exception_ptr& failure, const ServerOptions& options, Response& response) {
  try {
    std::rethrow_exception(failure);
  } catch (const Refusal& refusal) {
    refuse(refusal.status(), refusal.what(), response);
  } catch (const Error& error) {
    const Diagnostic& problem = error.diagnostics().front();
    const bool is_glossary =
        !options.glossary.empty() && std::strstr(error.what(), options.glossary.c_str()) != nullptr;
    if (error.cause() == Cause::system || problem.code == "model-overflow" || is_glossary) {
      options.on_failure(is_glossary ? error.what() : problem.code + "; " + problem.fix);
      return refuse(500,
                    fmt::format("Cannot translate{}: {}", is_glossary ? " with the server's glossary" : "",
                                problem.code),
                    response);
    }
    std::string message = problem.message;
    for (const Evidence& evidence : problem.evidence)
      message += fmt::format("; {} {}", evidence.origin, evidence.fact);
    message += ". To mend it, " + problem.fix;
    // The command's flags are this API's fields.
    for (const std::string_view field : {"column", "encoding"}) {
      if (const std::size_t flag = message.rfind(fmt::format("--{}", field)); flag != std::string::npos)
        message.replace(flag, 2, "the field ");
    }
    refuse(problem.code == "cancelled" ? 499 : 400, "Invalid request: " + message, response);
  } catch (const std::exception&) {
    options.on_failure("perhaps for lack of memory");
    refuse(500, "Cannot translate: the server failed, perhaps for lack of memory", response);
  }
}

// A part of a limited amount, for as long as it lives.
class Share {
 public:
  Share(std::atomic<std::int64_t>& used, std::int64_t amount, std::int64_t limit)
      : used_(used), limit_(limit) {
    grow(amount);
  }
  Share(const Share&) = delete;
  Share& operator=(const Share&) = delete;
  ~Share() { used_ -= amount_; }

  void grow(std::int64_t more) {
    for (std::int64_t before = used_;;) {
      if (before + more > limit_) throw Refusal(429, "Too many requests: the queue is full");
      if (used_.compare_exchange_weak(before, before + more)) break;
    }
    amount_ += more;
  }

 private:
  std::atomic<std::int64_t>& used_;
  std::int64_t limit_;
  std::int64_t amount_ = 0;
};

// Enough beyond the queue that those who find it full can be told so.
int most_connections(const ServerOptions& options) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &files);
  return static_cast<int>(
      std::min<rlim_t>(options.max_queue + 1024, std::max<rlim_t>(files.rlim_cur, 96) - 64));
}

}  // namespace

class Server::State {
 public:
  State(std::vector<Translator> translators, ServerOptions given)
      : options(std::move(given)),
        models(std::move(translators), options.glossary),
        http(most_connections(options)) {
    add_pages();
    add_calls();
    http.set_payload_max_length(2 *
                                options.max_body_bytes());  // so that Parameters meets its own limit first
    http.set_default_headers(
        {{"X-Content-Type-Options", "nosniff"},
         {"Cache-Control", "no-store"},
         {"Referrer-Policy", "same-origin"},
         {"Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
          "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"}});
    http.set_pre_routing_handler(
        [this](const Request& request, Response& response) { return screen(request, response); });
    http.set_exception_handler(
        [this](const Request& /*request*/, Response& response, const std::exception_ptr& failure) {
          refuse_for(failure, options, response);
        });
    http.set_error_handler([this](const Request& request, Response& response) {
      // The library stops at a method that it does not know, before it has read the path.
      const auto methods = methods_.find(route_of(request.target.substr(0, request.target.find('?'))));
      if (request.path.empty() && request.version == "HTTP/1.1" && methods != methods_.end()) {
        response.status = 405;
        response.set_header("Allow", methods->second);
      }
      if (response.body.empty()) refuse(response.status, httplib::status_message(response.status), response);
    });
    http.set_logger([this](const Request& request, const Response& response) {
      metrics_.count_request(route_of(request.path), response.status,
                             std::chrono::duration<double>(Clock::now() - request.start_time_).count());
    });
  }

  ServerOptions options;
  ModelSet models;
  HttpServer http;
  std::string url;

 private:
  using Call = std::function<Json(const Request&, Parameters)>;

  [[nodiscard]] std::string route_of(const std::string& path) const {
    if (path.starts_with(download_route)) return std::string(download_route);
    return methods_.contains(path) ? path : "other";
  }

  // Comes before any body is read.
  httplib::Server::HandlerResponse screen(const Request& request, Response& response) const {
    const std::string route = route_of(request.path);
    const auto methods = methods_.find(route);
    const bool takes_body = request.method == "POST";
    try {
      access_.check_origin(request, route == "/" || route == download_route, response);
      if (methods == methods_.end()) throw Refusal(404, "Not found");
      if (request.method == "OPTIONS" || methods->second.find(request.method) == std::string::npos) {
        response.set_header("Allow", methods->second);
        if (request.method != "OPTIONS") throw Refusal(405, "Method not allowed");
        response.status = 204;
        return httplib::Server::HandlerResponse::Handled;
      }
      if (!takes_body && body_bytes(request) > 0)
        throw Refusal(400, "Invalid request: only POST takes a body");
      if (body_bytes(request) > options.max_body_bytes()) throw body_too_large(options.max_body_bytes());
    } catch (const Refusal& refusal) {
      refuse(refusal.status(), refusal.what(), response);
      return httplib::Server::HandlerResponse::Handled;
    }
    return httplib::Server::HandlerResponse::Unhandled;
  }

  // The most that it may turn out to be.
  [[nodiscard]] std::int64_t body_bytes(const Request& request) const {
    if (request.has_header("Transfer-Encoding")) return options.max_body_bytes();
    return static_cast<std::int64_t>(
        std::min<std::size_t>(request.get_header_value_u64("Content-Length"), 2 * options.max_body_bytes()));
  }

  void add_page(const std::string& path, const httplib::Server::Handler& handler) {
    methods_[path] = "GET, HEAD, OPTIONS";
    http.Get(path == download_route ? path + ":name" : path, handler);
  }

  void add_pages() {
    const auto add_fixed = [&](const std::string& path, const std::string& body, const char* type) {
      add_page(path, [body, type](const Request& /*request*/, Response& response) {
        response.set_content(body, type);
      });
    };
    add_fixed("/", built_in_asset("page.html"), "text/html; charset=utf-8");
    add_fixed("/page.js", built_in_asset("page.js"), "text/javascript; charset=utf-8");
    add_fixed("/page.css", built_in_asset("page.css"), "text/css; charset=utf-8");
    add_fixed("/spec", openapi_description(models, options), "application/json");
    add_fixed("/languages", api_.languages().dump(), "application/json");
    add_fixed("/frontend/settings", api_.settings().dump(), "application/json");
    add_fixed("/health", R"({"status":"ok"})", "application/json");
    add_page("/metrics", [this](const Request& request, Response& response) {
      access_.check_key(request, request.get_param_value("api_key"));
      response.set_content(metrics_.text(http.connections(), queued_),
                           "text/plain; version=0.0.4; charset=utf-8");
    });
    add_page(std::string(download_route), [this](const Request& request, Response& response) {
      const auto file = downloads_.find(request.path_params.at("name"));
      if (!file) throw Refusal(404, "There is no such file; a translated file is kept for ten minutes");
      std::string name;
      for (const unsigned char byte : file->name)
        name += std::isalnum(byte) != 0 || byte == '.' || byte == '-'
                    ? std::string(1, static_cast<char>(byte))
                    : fmt::format("%{:02X}", byte);
      response.set_header("Content-Disposition", "attachment; filename*=UTF-8''" + name);
      response.set_content(file->bytes, "application/octet-stream");
    });
  }

  void add_call(const std::string& path, bool takes_get, const Call& call) {
    const auto answer = [this, call](const Request& request, Response& response,
                                     const httplib::ContentReader* body) {
      constexpr std::int64_t largest_bodies_at_once = 16;
      const Share place(queued_, 1, options.max_queue);
      Share memory(queued_bytes_, 0, largest_bodies_at_once * options.max_body_bytes());
      Parameters parameters(request, body, options.max_body_bytes(), std::bind_front(&Share::grow, &memory));
      access_.check_key(request, parameters.text("api_key"));
      answer_with(call(request, std::move(parameters)), response);
    };
    methods_[path] = takes_get ? "GET, HEAD, OPTIONS, POST" : "OPTIONS, POST";
    http.Post(path, [answer](const Request& request, Response& response, const httplib::ContentReader& body) {
      answer(request, response, &body);
    });
    if (takes_get)
      http.Get(path,
               [answer](const Request& request, Response& response) { answer(request, response, nullptr); });
  }

  // Some clients close their side as soon as they have asked, and still read a quick answer.
  static std::function<bool()> is_abandoned(const Request& request) {
    return
        [&request] { return Clock::now() - request.start_time_ > 500ms && request.is_connection_closed(); };
  }

  [[nodiscard]] std::string base_url(const Request& request) const {
    const std::string host = request.get_header_value("Host");
    const bool is_plain =
        !host.empty() && ascii_lower_case(host).find_first_not_of(
                             "abcdefghijklmnopqrstuvwxyz0123456789.-_:[]") == std::string::npos;
    return is_plain
               ? (request.get_header_value("X-Forwarded-Proto") == "https" ? "https://" : "http://") + host
               : url;
  }

  void add_calls() {
    add_call("/translate", /*takes_get=*/true, [this](const Request& request, const Parameters& parameters) {
      try {
        return api_.translate(parameters, is_abandoned(request));
      } catch (const MissingPair& missing) {
        // OpenAPI cannot say which values of two query parameters go together, so this one is no bad request.
        throw Refusal(parameters.is_query() ? 404 : missing.status(), missing.what());
      }
    });
    add_call(
        "/detect", /*takes_get=*/false,
        [this](const Request& /*request*/, const Parameters& parameters) { return api_.detect(parameters); });
    add_call("/translate_file", /*takes_get=*/false, [this](const Request& request, Parameters parameters) {
      // A small archive may unpack to a great deal.
      constexpr std::int64_t files_at_once = 8;
      const Share place(queued_files_, 1, files_at_once);
      return api_.translate_file(std::move(parameters), base_url(request), is_abandoned(request));
    });
    add_call("/suggest", /*takes_get=*/false,
             [](const Request& /*request*/, const Parameters& /*parameters*/) -> Json {
               throw Refusal(403, "Suggestions are disabled on this server.");
             });
  }

  Access access_{options};
  Downloads downloads_;
  Metrics metrics_;
  Api api_{models, options, downloads_, metrics_};
  std::map<std::string, std::string> methods_;  // by route, as for the header Allow
  std::atomic<std::int64_t> queued_ = 0;
  std::atomic<std::int64_t> queued_bytes_ = 0;
  std::atomic<std::int64_t> queued_files_ = 0;
};

Server::Server(std::vector<Translator> translators, ServerOptions options) {
  require_safe(options);
  state_ = std::make_unique<State>(std::move(translators), std::move(options));
  const std::string& host = state_->options.host;
  int port = static_cast<int>(state_->options.port);
  errno = 0;
  const bool takes_any = port == 0;
  if (takes_any) port = state_->http.bind_to_any_port(host);
  if (takes_any ? port < 0 : !state_->http.bind_to_port(host, port)) {
    throw Error(Diagnostic::error("cannot-listen", "the server cannot listen there")
                    .at(fmt::format("{}:{}", host, state_->options.port),
                        errno == EADDRINUSE || errno == EACCES ? std::strerror(errno)
                                                               : "is not an address of this machine")
                    .fixed_by("choose another --port or --host"));
  }
  state_->url =
      fmt::format("http://{}:{}", host.find(':') == std::string::npos ? host : "[" + host + "]", port);
}

Server::~Server() = default;

std::string Server::url() const {
  return state_->url;
}

std::string Server::describe() const {
  std::vector<std::string> pairs;
  for (const Language& source : state_->models.languages()) {
    for (const std::string& target : state_->models.targets_of(source.tag))
      pairs.push_back(source.tag + " to " + target);
  }
  return pairs.size() > 8 ? fmt::format("{} language pairs", pairs.size())
                          : fmt::format("{}", fmt::join(pairs, ", "));
}

void Server::run(const std::function<bool()>& should_stop) {
  const std::jthread watcher([&](const std::stop_token& has_ended) {
    while (!has_ended.stop_requested() && !(state_->http.is_running() && should_stop()))
      std::this_thread::sleep_for(50ms);
    state_->http.stop();
  });
  if (!state_->http.listen_after_bind())
    throw Error(Diagnostic::error("cannot-listen", "the server can take no more connections")
                    .at(url(), std::strerror(errno))
                    .fixed_by("start it again"),
                Cause::system);
}

}  // namespace verto::server
