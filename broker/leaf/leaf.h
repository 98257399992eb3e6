#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "broker/compute/ordering.h"
#include "broker/data/schema.h"
#include "broker/sql/options.h"
#include "broker/wire/data_table.h"

namespace cuvee {

/// One physical table in one cluster.
struct Member {
  std::string cluster;
  std::string table;  ///< As its servers know it: db.sales_OFFLINE.
  /// The member's schema. Null means the schema that the query was planned for.
  const Schema* schema = nullptr;
  /// ANDed with the query's filter as it is, such as LESS_THAN_OR_EQUAL(day, '20').
  std::optional<Expression> time_boundary = {};
  std::optional<std::int32_t> shard_number = {};  ///< For the virtual column of that name.
  /// The schema of the table that the query names. If null, only types are compared with `schema`.
  const Schema* planned = nullptr;
  bool null_handling = false;  ///< The table config's nullHandlingEnabled.
};

/// One server's rows, in the layout of their leaf.
struct LeafRows {
  Batch rows;
  /// Whether the server may have left out groups that the answer needs.
  bool groups_limit_reached = false;
};

struct Leaf;

/// What to ask of the servers of one member, and how to read their replies. It translates a leaf
/// into the member's own columns and types, works around known faults of Pinot's servers, and
/// brings each reply back into the leaf's layout, so that replies of all members merge. It owns its
/// data.
class LeafRequest {
 public:
  /// Fails with 710 if the member lacks a column that the query uses, and with 700 if it holds one
  /// in another way than MemberColumn can make up for. Gives nothing if no row of the member can
  /// match, so that no server need be asked.
  [[nodiscard]] static QueryResult<std::optional<LeafRequest>> make(const Leaf& leaf,
                                                                    const Member& member);

  [[nodiscard]] const std::string& cluster() const { return cluster_; }
  /// The request has the user's options. The sender adds its own, such as the time that is left.
  [[nodiscard]] const PinotQuery& query() const { return query_; }

  /// Fails, saying how, if a reply does not have the shape asked for. The types of a reply with no
  /// rows are not looked at, and neither are a reply's errors. It does not read the rows.
  [[nodiscard]] Status check(const DataTable& reply) const;
  /// Checks the reply as check() does, and gives its rows, ready for Workspace::add.
  [[nodiscard]] Result<LeafRows> read(DataTable reply) const;

 private:
  /// A position in the reply, or a value that is the same for all of the member's rows.
  using Origin = std::variant<std::size_t, Value>;
  friend class LeafRequestBuilder;

  std::string cluster_;
  PinotQuery query_;
  Batch empty_;                  ///< In the leaf's layout.
  std::vector<Origin> origins_;  ///< One for each column of the leaf.
  std::size_t reply_width_ = 0;
  bool is_one_row_ = false;
  bool needs_every_row_ = false;
};

/// The part of a plan that servers compute: one single-stage request, in terms of the table that
/// the query names. A leaf knows no cluster or server. LeafRequest translates it for each member of
/// the table, and a scan operator reads the replies.
struct Leaf {
  enum class Kind : std::uint8_t { selection, distinct, aggregation };

  Kind kind = Kind::selection;
  std::string table = {};  ///< As the query wrote it.
  Layout source = {};      ///< The table's columns that it uses, virtual ones too.
  /// The columns of a reply: the selected or distinct expressions, or keys and then aggregates'
  /// states.
  Layout output = {};
  std::size_t key_count = 0;  ///< The number of an aggregation's keys.
  std::optional<Expression> filter = {};
  std::vector<SortKey> order_by = {};
  std::int32_t limit = 0;  ///< The most rows that one server sends.
  /// Whether the answer may be incomplete if a server reaches the limit.
  bool needs_every_row = false;
  bool null_handling = false;
  QueryOptions options = {};
  /// The zone in which its expressions convert between text and TIMESTAMP.
  DefaultZone zone = {};

  // The rest is for multi-stage plans.
  /// Whether a reply that was cut short fails the query with 245, and does not just flag it.
  bool fails_when_cut = false;
  /// The leaf is asked once all earlier rounds are in, because their keys narrow
  /// `narrowed_columns`.
  int round = 0;
  std::vector<Expression> narrowed_columns = {};
  int readers = 1;  ///< The scans that share its replies.
};

}  // namespace cuvee
