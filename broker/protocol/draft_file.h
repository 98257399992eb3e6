#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "broker/runtime/result.h"

namespace cuvee {

/// The next content of a user's file. It is written beside the file, as NAME.part, and takes its
/// place only once it is whole and on disk: a kill or a full disk leaves the old content.
/// A link is followed, and the file's permissions are kept. A device or a pipe is written directly.
class DraftFile {
 public:
  [[nodiscard]] static Result<std::unique_ptr<DraftFile>> open(const std::string& path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes a draft that was not published.
  ~DraftFile();

  [[nodiscard]] std::ostream& stream() { return stream_; }
  /// At most once.
  [[nodiscard]] Status publish();

 private:
  explicit DraftFile(std::string path) : path_(std::move(path)) {}
  Status create_draft();
  [[nodiscard]] Error failure() const;

  std::string path_;
  std::string target_;  ///< Where `path_` leads.
  std::string draft_;   ///< Empty if there is none.
  int descriptor_ = -1;
  std::ofstream stream_;
};

/// Through a DraftFile.
[[nodiscard]] Status write_whole_file(const std::string& path, std::string_view content);

}  // namespace cuvee
