#include "sim/format/segment_names.h"

#include <charconv>

#include "sim/format/scenario.h"

namespace cuvee::sim {

bool UsedSegmentNames::add(const std::string& name) {
  if (contains(name)) {
    return false;
  }
  others_.insert(name);
  while (others_.erase(fresh()) > 0) {
    ++numbered_;
  }
  return true;
}

bool UsedSegmentNames::contains(std::string_view name) const {
  const std::string_view digits = name.substr(name.rfind('_') + 1);
  std::size_t number = numbered_;
  std::from_chars(digits.begin(), digits.end(), number);
  return (number < numbered_ && name == segment_name(table_, number)) || others_.contains(name);
}

std::string UsedSegmentNames::fresh() const { return segment_name(table_, numbered_); }

std::vector<std::string> UsedSegmentNames::all() const {
  std::vector<std::string> names;
  names.reserve(numbered_ + others_.size());
  for (std::size_t number = 0; number < numbered_; ++number) {
    names.push_back(segment_name(table_, number));
  }
  names.insert(names.end(), others_.begin(), others_.end());
  return names;
}

}  // namespace cuvee::sim
