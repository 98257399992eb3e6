#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

#include "broker/base/assert.h"

namespace cuvee {

/// A new folder that is removed with all in it.
class ScratchFolder {
 public:
  ScratchFolder() : root_(std::filesystem::temp_directory_path() / "cuvee-test-XXXXXX") {
    CUVEE_ASSERT(mkdtemp(root_.data()) != nullptr, "tests can make a folder");
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(root_, ignored);
  }

  [[nodiscard]] std::string path(const std::string& name = {}) const { return root_ + "/" + name; }
  /// Gives the file's path.
  std::string write(const std::string& name, std::string_view content) {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
  }
  [[nodiscard]] std::string read(const std::string& name) const {
    std::ostringstream content;
    content << std::ifstream(path(name), std::ios::binary).rdbuf();
    return content.str();
  }

 private:
  std::string root_;
};

}  // namespace cuvee
