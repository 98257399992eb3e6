#include "broker/base/file.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

namespace cuvee {

Result<std::string> read_whole_file(const std::string& path, std::size_t size_max) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) {
    return invalid(fmt::format("cannot read '{}': {}", path,
                               error == std::errc::not_supported
                                   ? "it is a pipe or a device, not a file"
                                   : error.message()));
  }
  if (size > size_max) {
    return invalid(fmt::format("'{}' is larger than {} MB", path, size_max >> 20));
  }
  std::string content(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(content.data(), static_cast<std::streamsize>(size))) {
    return invalid(fmt::format("cannot read '{}'", path));
  }
  return content;
}

}  // namespace cuvee
