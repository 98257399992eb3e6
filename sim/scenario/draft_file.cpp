#include "sim/scenario/draft_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

namespace cuvee {

namespace {

/// The limit on drafts of one file that other writers have open, or left when they were killed.
constexpr int drafts_max = 1000;

}  // namespace

Result<std::unique_ptr<DraftFile>> DraftFile::open(const std::string& path) {
  std::unique_ptr<DraftFile> file(new DraftFile(path));
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  // /dev/stdout may lead to a regular file, which its writer must keep.
  const bool is_direct = (exists(status) && !is_regular_file(status)) ||
                         path.starts_with("/dev/std") || path.starts_with("/dev/fd/");
  if (!is_direct) {
    CUVEE_TRY(file->create_draft());
  }
  file->stream_.open(is_direct ? path : file->draft_, std::ios::binary | std::ios::app);
  if (!file->stream_) {
    return file->failure();
  }
  return file;
}

Status DraftFile::create_draft() {
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::canonical(path_, error);
  target_ = error ? path_ : resolved.string();
  struct stat old{};
  const bool is_new = stat(target_.c_str(), &old) != 0;
  if (!is_new && access(target_.c_str(), W_OK) != 0) {
    return failure();
  }
  for (int number = 1; draft_.empty(); ++number) {
    std::string name = fmt::format("{}.part{}", target_, number > 1 ? std::to_string(number) : "");
    descriptor_ =
        ::open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, is_new ? 0666 : 0600);
    if (descriptor_ >= 0) {
      draft_ = std::move(name);
    } else if (errno != EEXIST || number == drafts_max) {
      return failure();
    }
  }
  if (!is_new) {
    // Only root may give a file away, and some file systems have no permissions.
    std::ignore = fchown(descriptor_, old.st_uid, old.st_gid);
    std::ignore = fchmod(descriptor_, old.st_mode & ALLPERMS);
  }
  return {};
}

DraftFile::~DraftFile() {
  if (descriptor_ >= 0) {
    close(descriptor_);
  }
  if (!draft_.empty()) {
    unlink(draft_.c_str());
  }
}

Status DraftFile::publish() {
  const bool had_failed = stream_.fail();
  errno = 0;
  if (had_failed) {
    // The stream does not keep the cause of its failure, so another write sets errno again.
    stream_.clear();
    stream_ << '\n';
  }
  stream_.close();
  if (had_failed || !stream_ ||
      (!draft_.empty() &&
       (fsync(descriptor_) != 0 || std::rename(draft_.c_str(), target_.c_str()) != 0))) {
    return failure();
  }
  draft_.clear();
  return {};
}

Error DraftFile::failure() const {
  return invalid(fmt::format("cannot write '{}': {}", path_,
                             std::generic_category().message(errno != 0 ? errno : EIO)));
}

Status write_whole_file(const std::string& path, std::string_view content) {
  CUVEE_ASSIGN(const auto file, DraftFile::open(path));
  file->stream() << content;
  return file->publish();
}

}  // namespace cuvee
