#pragma once

#include <fstream>
#include <memory>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

/// Replaces a user's file atomically. The new content is written beside the file, as NAME.part, and
/// takes its place only once it is whole and on disk: a kill or a full disk leaves the old content.
/// A link is followed, and the file's permissions are kept. A device or a pipe is written directly.
class DraftFile {
 public:
  [[nodiscard]] static Result<std::unique_ptr<DraftFile>> open(const std::string& path);
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;
  /// Removes a draft that was not published.
  ~DraftFile();

  [[nodiscard]] std::ostream& stream() { return stream_; }
  /// Puts the draft in the file's place. Call it at most once.
  [[nodiscard]] Status publish();

 private:
  explicit DraftFile(std::string path) : path_(std::move(path)) {}
  Status create_draft();
  [[nodiscard]] Error failure() const;

  std::string path_;
  std::string target_;  ///< `path_` with its links resolved.
  std::string draft_;   ///< The draft's path, or empty if there is no draft.
  int descriptor_ = -1;
  std::ofstream stream_;
};

/// Replaces the file's content atomically, through a DraftFile.
[[nodiscard]] Status write_whole_file(const std::string& path, std::string_view content);

}  // namespace cuvee
