#include "sim/check/record/table_mentions.h"

#include <algorithm>
#include <set>

#include "broker/base/text.h"
#include "sim/check/record/table_places.h"

namespace cuvee::sim::check {
namespace {

std::string in_database(std::string_view database, std::string_view table) {
  return database.empty() || equals_ignoring_case(database, default_database)
             ? std::string(table)
             : std::string(database) + "." + std::string(table);
}

/// The spellings that one name has had in some clusters, without their types.
struct Spellings {
  std::set<std::string> ever;
  std::set<std::string> throughout;  ///< The tables that existed all through the window.

  template <class Records, class Exists>
  void add(const Records& records, const std::string& name, const Exists& has_existed) {
    for (auto entry = records.lower_bound(SpellingOrder::AnyCase{name});
         entry != records.end() && equals_ignoring_case(entry->first, name); ++entry) {
      ever.emplace(raw_table_name(entry->first));
      if (has_existed(entry->second)) {
        throughout.emplace(raw_table_name(entry->first));
      }
    }
  }

  void add(const ClusterHistory& cluster, const std::string& name, TimeWindow window) {
    add(cluster.logical_tables, name, [&](const auto& versions) {
      return std::ranges::all_of(versions.during(window.from, window.until),
                                 [](const auto& version) { return version.value.has_value(); });
    });
    for (const char* suffix : {"", "_OFFLINE", "_REALTIME"}) {
      add(cluster.tables, name + suffix, [&](const TableHistory& table) {
        return std::ranges::all_of(table.moments().during(window.from, window.until),
                                   [](const auto& moment) { return moment.value.exists; });
      });
    }
  }
};

}  // namespace

bool TableMention::is_system_table() const {
  return equals_ignoring_case(database_of(name), "system");
}

TableMention MentionReader::of_name(const std::string& written, const std::string& database,
                                    std::optional<ShardCall> call) const {
  const bool has_prefix = without_database(written) != written;
  const std::string prefix(has_prefix ? database_of(written) : database);
  TableMention mention{in_database(prefix, without_database(written)), std::move(call)};
  if (mention.is_system_table()) {
    mention.spellings = {to_lower(mention.name)};
    return mention;
  }
  // Such a request is refused whoever sends it, or reads a database that is spelt in two ways.
  if ((!database.empty() && prefix != database) || std::ranges::count(written, '.') > 1) {
    return mention;
  }

  Spellings found;
  const std::vector<std::string> local = {broker.cluster};
  for (const std::string& cluster :
       mention.call ? broker.shard_lists.at(mention.call->list).clusters : local) {
    if (const auto known = history.find(cluster);
        known != history.end() && settings.flag("enable.case.insensitive", true)) {
      found.add(known->second, mention.name, window);
    }
  }
  const std::string raw(raw_table_name(mention.name));
  const bool is_surely_found = !found.throughout.empty() && (!mention.call || knows_remotes) &&
                               std::ranges::all_of(found.ever, [&](const std::string& name) {
                                 return database_of(name) == database_of(raw);
                               });
  if (!mention.call && found.throughout.contains(raw)) {
    found.ever = {raw};
  } else if (!is_surely_found) {
    found.ever.insert(raw);
  }
  const std::optional<TableType> half = table_type_of(written);
  for (const std::string& name : found.ever) {
    mention.spellings.push_back(half ? with_table_type(name, *half) : name);
  }
  return mention;
}

std::vector<TableMention> MentionReader::of_query(const ClientQuery& question,
                                                  const Intent& intent) const {
  const std::string database = question.database.empty() && intent.is_true("useMultistageEngine")
                                   ? intent.option("database")
                                   : question.database;
  const std::vector<SqlToken> tokens = split_sql(question.sql);
  std::vector<TableMention> mentions;
  for (const TablePlace& table : find_table_places(tokens)) {
    std::size_t at = table.place;
    std::string written = tokens[at++].text;
    for (; at + 1 < tokens.size() && tokens[at].is("."); at += 2) {
      written += "." + tokens[at + 1].text;
    }
    if (at == tokens.size() || !tokens[at].is("(")) {
      mentions.push_back(of_name(written, database));
    } else if (const auto call = ShardCall::read(std::span(tokens).subspan(table.place), broker)) {
      mentions.push_back(of_name(call->table, database, call));
    } else {
      mentions.push_back({written});
    }
  }
  return mentions;
}

}  // namespace cuvee::sim::check
