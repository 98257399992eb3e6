#include "sim/report/page.h"

#include "broker/base/text.h"
#include "sim/format/credentials.h"

namespace cuvee::sim {
namespace {

bool names_credential(const std::string& key) {
  const std::string entry = key + ": value";
  return without_credentials(entry) != entry;
}

}  // namespace

std::map<std::string, std::string> masked_settings(std::map<std::string, std::string> settings) {
  for (auto& [key, value] : settings) {
    value = names_credential(key) ? "***" : value;
  }
  return settings;
}

std::string masked_request(std::string_view request) {
  std::string masked;
  for (const std::string& part : split(request, '&')) {
    const std::string key = part.substr(0, part.find('='));
    masked +=
        (masked.empty() ? "" : "&") + (key != part && names_credential(key) ? key + "=***" : part);
  }
  return masked;
}

}  // namespace cuvee::sim
