#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/base/result.h"

namespace cuvee {

// A table's full name is `[database.]table[_OFFLINE|_REALTIME]`. The default database has no
// prefix.

enum class TableType { offline, realtime };

inline constexpr std::string_view default_database = "default";
inline constexpr std::string_view default_tenant = "DefaultTenant";

/// "OFFLINE" or "REALTIME".
[[nodiscard]] std::string_view to_string(TableType type);
/// Reads "OFFLINE" or "REALTIME", in any case.
[[nodiscard]] std::optional<TableType> parse_table_type(std::string_view text);

/// The type in the name's suffix, which must be in capitals. Returns nothing for a raw name, and
/// for a resource that is no table.
[[nodiscard]] std::optional<TableType> table_type_of(std::string_view name);
/// The name without its type suffix. The database stays.
[[nodiscard]] std::string_view raw_table_name(std::string_view name);
/// Adds the type suffix, in place of any that the name has.
[[nodiscard]] std::string with_table_type(std::string_view name, TableType type);

/// The name's database prefix, or "default" if it has none.
[[nodiscard]] std::string_view database_of(std::string_view name);
[[nodiscard]] std::string_view without_database(std::string_view name);

enum class NameCase { exact, ignored };

/// Returns the name as ZooKeeper has it, given the request's Database header ("" if it has none).
/// The header's database is put before a name without a prefix, and `default.` is dropped. A prefix
/// that differs from the header is an error, in Pinot's words, and so is more than one dot.
[[nodiscard]] Result<std::string> qualify_table_name(std::string_view name, std::string_view header,
                                                     NameCase name_case = NameCase::exact);

}  // namespace cuvee
