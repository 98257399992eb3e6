#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/runtime/result.h"

namespace cuvee {

// A table's full name is `[database.]table[_OFFLINE|_REALTIME]`. The default database has no
// prefix.

enum class TableType { offline, realtime };

inline constexpr std::string_view default_database = "default";
inline constexpr std::string_view default_tenant = "DefaultTenant";

/// "OFFLINE" or "REALTIME".
[[nodiscard]] std::string_view to_string(TableType type);
/// In any case.
[[nodiscard]] std::optional<TableType> parse_table_type(std::string_view text);

/// By the suffix, which is in capitals. Empty for a raw name, and for a resource that is no table.
[[nodiscard]] std::optional<TableType> table_type_of(std::string_view name);
/// Without the suffix, and with the database.
[[nodiscard]] std::string_view raw_table_name(std::string_view name);
/// Adds the suffix, in place of any that it has.
[[nodiscard]] std::string with_table_type(std::string_view name, TableType type);

/// The prefix, or "default".
[[nodiscard]] std::string_view database_of(std::string_view name);
[[nodiscard]] std::string_view without_database(std::string_view name);

enum class NameCase { exact, ignored };

/// The name as ZooKeeper has it, given the request's Database header ("" if it has none). The
/// header is put before a name without a prefix, and `default.` is dropped. A prefix that differs
/// from the header is an error, in Pinot's words; so is more than one dot.
[[nodiscard]] Result<std::string> qualify_table_name(std::string_view name, std::string_view header,
                                                     NameCase name_case = NameCase::exact);

}  // namespace cuvee
