#include "broker/protocol/host_name.h"

#include "broker/protocol/text.h"

namespace cuvee {
namespace {

constexpr const char* domain_field = "DOMAIN";
constexpr std::string_view host_name_key = "hostname=";

}  // namespace

std::string host_name_of(const InstanceConfig& instance) {
  for (const std::string& pair : split(instance.rest.text(domain_field), ',')) {
    if (trim(pair).starts_with(host_name_key)) {
      return std::string(trim(pair).substr(host_name_key.size()));
    }
  }
  return instance.address.host;
}

void set_host_name(InstanceConfig& instance, std::string_view name) {
  instance.rest.simple_fields[domain_field] = std::string(host_name_key).append(name);
}

}  // namespace cuvee
