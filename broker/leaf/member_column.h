#pragma once

#include <optional>
#include <string>

#include "broker/leaf/leaf.h"

namespace cuvee {

/// How one member gives a column of the table that the query names: in that table's type, and with
/// that table's default for a null.
class MemberColumn {
 public:
  /// Requires a member with a schema. Fails with 710 if it lacks the column, and with 700 if its
  /// type does not widen to `type`, its time format is another, or it has another default and
  /// cannot tell which rows are null. `null_handling` is the query's.
  [[nodiscard]] static QueryResult<MemberColumn> find(const Member& member, const std::string& name,
                                                      Type type, bool null_handling);

  [[nodiscard]] const Field& field() const { return *field_; }
  /// The column's value.
  [[nodiscard]] const Expression& value() const { return replaced_ ? replaced_->value : widened_; }
  /// What stands for the column as the operand of that call at that position. It is the plainest
  /// form that gives the same result, since only a plain column has indexes and null flags.
  [[nodiscard]] Expression operand_of(const Expression& call, std::size_t position) const;

 private:
  struct ReplacedDefault {
    Expression value;
    Value own;
    Value planned;
    bool has_null_flags = false;
  };

  QueryStatus replace_default(const Member& member, const Field& planned, bool null_handling);

  const Field* field_ = nullptr;
  Expression widened_;
  std::optional<ReplacedDefault> replaced_;
};

}  // namespace cuvee
