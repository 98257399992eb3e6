#include "sim/scenario/draft_file.h"

#include <gmock/gmock.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "tests/support/scratch_folder.h"

namespace cuvee {
namespace {

namespace fs = std::filesystem;

std::ptrdiff_t files_in(const ScratchFolder& folder) {
  return std::distance(fs::directory_iterator(folder.path()), {});
}

TEST(DraftFiles, TheFileBehindALinkIsReplacedAndKeepsItsPermissions) {
  ScratchFolder folder;
  const fs::perms permissions = fs::perms::owner_all | fs::perms::group_read;
  fs::permissions(folder.write("file", "old"), permissions);
  fs::create_symlink("file", folder.path("link"));
  ASSERT_TRUE(write_whole_file(folder.path("link"), "new"));
  EXPECT_EQ(folder.read("file"), "new");
  EXPECT_EQ(fs::status(folder.path("file")).permissions(), permissions);
  EXPECT_TRUE(fs::is_symlink(folder.path("link")));
  EXPECT_EQ(files_in(folder), 2);
}

TEST(DraftFiles, AKilledWriterLeavesTheOldContentAndHindersNobody) {
  ScratchFolder folder;
  const std::string path = folder.write("file", "old");
  EXPECT_EXIT(
      {
        const auto draft = DraftFile::open(path);
        (*draft)->stream() << "half" << std::flush;
        std::ignore = std::raise(SIGKILL);
      },
      testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(folder.read("file"), "old");
  ASSERT_TRUE(write_whole_file(path, "new"));
  EXPECT_EQ(folder.read("file"), "new");
}

TEST(DraftFiles, WithNoRoomTheOldContentStaysAndTheCauseIsNamed) {
  ScratchFolder folder;
  const std::string path = folder.write("file", "old");
  const rlimit room{1000, 1000};
  EXPECT_EXIT(
      {
        std::ignore = std::signal(SIGXFSZ, SIG_IGN);
        setrlimit(RLIMIT_FSIZE, &room);
        std::cerr << write_whole_file(path, std::string(100'000, 'x')).error().message;
        std::_Exit(0);
      },
      testing::ExitedWithCode(0), "cannot write '.*file': File too large");
  EXPECT_EQ(folder.read("file"), "old");
  EXPECT_EQ(files_in(folder), 1);
}

TEST(DraftFiles, AMissingFolderIsNamed) {
  const ScratchFolder folder;
  EXPECT_THAT(write_whole_file(folder.path("no/file"), "").error().message,
              testing::EndsWith("no/file': No such file or directory"));
}

}  // namespace
}  // namespace cuvee
