#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/bind/multi_stage/typing.h"

namespace cuvee {

/// A column under the names by which SQL may refer to it.
struct ScopeColumn {
  enum class Shown : std::uint8_t {
    always,
    when_qualified,  ///< USING has merged it with another.
    when_named,      ///< A virtual column, which no star brings.
  };

  std::string table;
  std::string name;
  Term term;
  Shown shown = Shown::always;
  /// What ARRAY_TO_MV gives, if this is a table's multi-value column.
  std::optional<Term> elements = {};
  /// Set for a column of an unsupported type, which no expression may name.
  std::optional<QueryError> refusal = {};
};

/// The columns that an expression may name. Names match in any case, and an exact match wins.
class NameScope {
 public:
  /// `outer` must outlive it.
  explicit NameScope(std::vector<ScopeColumn> columns, const NameScope* outer = nullptr);

  [[nodiscard]] const std::vector<ScopeColumn>& columns() const { return columns_; }

  /// Looks outward from this scope. Fails with 710 if there is none, and 700 if there are two.
  [[nodiscard]] QueryResult<const ScopeColumn*> find(const ast::Node& column) const;
  [[nodiscard]] QueryResult<std::vector<const ScopeColumn*>> expand(const ast::Node& star) const;
  /// The name in SQL of the column with that unique name, for an error message.
  [[nodiscard]] std::string written_name(const std::string& unique) const;

 private:
  std::vector<ScopeColumn> columns_;
  const NameScope* outer_;
  // Columns and tables are both looked up by their names in lower case.
  std::multimap<std::string, std::size_t> positions_;
  ColumnNames tables_;
};

}  // namespace cuvee
