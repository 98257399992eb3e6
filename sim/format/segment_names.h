#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cuvee::sim {

/// The names that one table's segments have or have had. The names that segment_name() gives for 0,
/// 1, 2 and so on are only counted, so a large table is cheap to copy and to add to.
class UsedSegmentNames {
 public:
  explicit UsedSegmentNames(std::string table, std::size_t numbered = 0)
      : table_(std::move(table)), numbered_(numbered) {}

  /// Adds the name, and says whether it is new.
  bool add(const std::string& name);
  [[nodiscard]] bool contains(std::string_view name) const;
  /// The first numbered name that has not been used.
  [[nodiscard]] std::string fresh() const;
  [[nodiscard]] std::vector<std::string> all() const;

 private:
  std::string table_;
  std::size_t numbered_;
  std::set<std::string, std::less<>> others_;
};

}  // namespace cuvee::sim
