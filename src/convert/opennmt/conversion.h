#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "common/findings.h"
#include "convert/opennmt/peer_config.h"

namespace verto::convert {

using PeerKeys = std::vector<std::string>;

struct ConvertedSetting {
  std::vector<std::string> values;  // one, or a list's items
  std::vector<const PeerEntry*> sources;
  std::string remark;
};

// Reads OpenNMT's keys, gathers Verto's, and records in each entry what became of it. Reading an entry does
// not carry it over: only naming it as the source of a setting does, so no key can be lost unlisted.
class Conversion {
 public:
  Conversion(PeerConfig& peer, Findings& findings) : peer_(peer), findings_(findings) {}

  [[nodiscard]] PeerConfig& peer() const { return peer_; }
  [[nodiscard]] Findings& findings() const { return findings_; }

  // A value of the wrong kind goes to the findings, and reads as absent.
  std::string text(const std::string& key);
  std::vector<std::string> list(const std::string& key);  // a single value is a list of one
  std::optional<double> number(const std::string& key);
  std::optional<std::int64_t> whole(const std::string& key);
  std::vector<double> numbers(const std::string& key);
  bool flag(const std::string& key);
  std::string choice(const std::string& key, const std::vector<std::string>& choices);
  bool is_stated(const std::string& key);

  // `key` is Verto's, in full. A value that it cannot take is listed as a difference instead.
  void set(const std::string& key, const std::string& value, const PeerKeys& from, std::string remark = "");
  void set(const std::string& key, double value, const PeerKeys& from, std::string remark = "");
  void append(const std::string& key, const std::string& item, const PeerKeys& from);
  void copy(const std::string& key, const std::string& from, std::string remark = "");  // a number, if there

  // Both cover the keys below `key` too. The first is for what does not change the run.
  void leave(const std::string& key, const std::string& reason);
  void differ(const std::string& key, const std::string& reason);

  void refuse(const std::string& key, const std::string& expected);

  [[nodiscard]] const std::map<std::string, ConvertedSetting>& settings() const { return settings_; }
  [[nodiscard]] std::string value_of(const std::string& key) const;  // empty if it is not set

 private:
  PeerConfig& peer_;
  Findings& findings_;
  std::map<std::string, ConvertedSetting> settings_;
};

// What a word means to OpenNMT-py as a switch, which includes every truth value of YAML 1.1.
std::optional<bool> peer_truth(const std::string& word);

}  // namespace verto::convert
