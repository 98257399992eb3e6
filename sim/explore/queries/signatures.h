#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "broker/data/value.h"

// The function library as a generator sees it. All of it is read from the library's own entries, so
// a new entry is drawn as soon as it is there.
namespace cuvee::sim {

struct Parameter {
  /// As the manual has it: `millis`, or `'zone'` for one that must be a literal.
  std::string name;
  char letter = 0;          ///< Its type in the entry's signature, if the entry has one.
  std::string before = {};  ///< What parts it from the parameter before: ", " or " FROM ".
  /// The literals that suit it. Empty for a parameter that takes any value of its type.
  std::vector<Value> literals = {};

  [[nodiscard]] bool must_be_literal() const { return name.starts_with('\'') || name == "literal"; }
};

struct Signature {
  std::vector<std::string> names;  ///< Its name, and then its aliases.
  std::vector<Parameter> parameters;
  std::size_t required = 0;
  bool repeats_last = false;
  char result = 0;      ///< The letter of its result's type, if the entry has one.
  unsigned traits = 0;  ///< Those of an AggregateFunction.
};

/// Every function but the few that TermMaker draws with a model in SQLite's own terms, such as the
/// operators.
[[nodiscard]] std::span<const Signature> function_signatures();
[[nodiscard]] std::span<const Signature> aggregate_signatures();

}  // namespace cuvee::sim
