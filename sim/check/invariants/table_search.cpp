#include "sim/check/invariants/table_search.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "sim/check/invariants/boundary.h"
#include "sim/check/invariants/shards.h"
#include "sim/check/model/primary_keys.h"

namespace cuvee::sim::check {
namespace {

constexpr Duration new_segment_time = 5min;

/// A segment that goes into an answer.
struct Ingredient {
  const Source* source = nullptr;
  std::string_view segment;
  const Exchange* reply = nullptr;  ///< Null if the broker pruned it.
};

std::string describe_segments(std::span<const Ingredient> ingredients) {
  std::vector<std::string> names;
  for (const auto& [source, segment, reply] : ingredients) {
    names.push_back(fmt::format("{} of {}/{}", segment, source->cluster, source->table));
  }
  return fmt::to_string(fmt::join(names, ", "));
}

/// Each try_ function says whether it found an explanation, and notes what stood in its way.
class TableSearch {
 public:
  TableSearch(const AnswerCase& answer, Search& search,
              const std::function<bool(const ModelTable*)>& accept)
      : answer_(answer),
        search_(search),
        accept_(accept),
        window_(answer.table_window()),
        readings_(find_readings(answer.history, answer.facts, answer.intent, window_)) {}

  bool try_replies(const Choice& chosen) {
    if (readings_.empty()) {
      return note(Finding::Stage::table,
                  fmt::format("there is no table {}", answer_.intent.full_table()));
    }
    return std::ranges::any_of(
        readings_, [&](const Reading& reading) { return try_reading(reading, chosen); });
  }

 private:
  bool note(Finding finding) { return search_.note(std::move(finding)); }

  bool note(Finding::Stage stage, std::string summary) {
    return note({stage, answer_.invariant(), std::move(summary), {}});
  }

  bool try_reading(const Reading& reading, const Choice& chosen) {
    for (const Exchange* reply : chosen) {
      if (!reading.includes(reply->cluster, reply->table)) {
        return note(Finding::Stage::table,
                    fmt::format("it reads {}/{}, which is no longer part of {}", reply->cluster,
                                reply->table, answer_.intent.full_table()));
      }
    }
    const Result<Cuts, Finding> cuts = cuts_on_wire(reading, chosen);
    if (!cuts) {
      return note(cuts.error());
    }
    std::vector<Ingredient> ingredients;
    std::vector<std::vector<Cover>> covers;
    for (const Source& source : reading.sources) {
      const Result<SegmentNames, Finding> read = gather(source, chosen, ingredients);
      if (!read) {
        return note(read.error());
      }
      if (answer_.is_flagged) {
        if (std::optional<Finding> finding = check_side_by_side(source, *read, window_.until)) {
          return note(*std::move(finding));
        }
        continue;
      }
      auto found = find_covers(source, *read, window_,
                               [&](const auto& lapse) { return may_be_missed(lapse); });
      if (!found) {
        return note(found.error());
      }
      covers.push_back(*std::move(found));
    }
    if (answer_.is_flagged) {
      return try_ingredients(reading, ingredients, *cuts);
    }
    return choose_one_of_each(covers, search_.effort, [&](std::span<const Cover* const> picked) {
      return try_covers(reading, picked, ingredients, chosen);
    });
  }

  static Result<SegmentNames, Finding> gather(const Source& source, const Choice& chosen,
                                              std::vector<Ingredient>& ingredients) {
    SegmentNames read;
    // By segment, and by server too if each replica counts.
    std::map<std::pair<std::string_view, std::string_view>, const Exchange*> readers;
    for (const Exchange* reply : chosen) {
      if (reply->cluster != source.cluster || reply->table != source.table) {
        continue;
      }
      const std::string_view replica = source.counts_replicas ? reply->server : std::string_view();
      for (const std::string& segment : reply->segments) {
        const auto [first, is_first] = readers.try_emplace({segment, replica}, reply);
        if (!is_first) {
          return Finding{Finding::Stage::segments, "counted-once",
                         fmt::format("it asks {} for segment {} twice{}", reply->server, segment,
                                     first->second->server == reply->server
                                         ? ""
                                         : ", having it from " + first->second->server)};
        }
        read.insert(segment);
        ingredients.push_back({&source, segment, reply});
      }
    }
    return read;
  }

  [[nodiscard]] bool may_be_missed(const SegmentStanding::Lapse& lapse) const {
    const Instant oldest = answer_.conditions.oldest_moment(
        answer_.broker, answer_.facts.session_timeout, lapse.began);
    const Duration behind = lapse.began - oldest;
    return lapse.longest_online <= behind &&
           answer_.began - lapse.added < new_segment_time + behind;
  }

  bool try_covers(const Reading& reading, std::span<const Cover* const> covers,
                  std::vector<Ingredient> ingredients, const Choice& chosen) {
    const std::size_t read_count = ingredients.size();
    std::map<std::string_view, bool> is_found;
    for (std::size_t index = 0; index < covers.size(); ++index) {
      const Source& source = reading.sources[index];
      is_found[source.table] |= covers[index]->exists;
      for (const std::string_view segment : covers[index]->unread) {
        ingredients.push_back({&source, segment});
      }
    }
    const auto unread = std::span(ingredients).subspan(read_count);
    const bool knew_the_answer = answer_.exchanges.empty() && answer_.intent.may_need_no_server;
    if (!knew_the_answer &&
        std::ssize(unread) > answer_.response.statistics.segments_pruned_by_broker) {
      return note(Finding::Stage::segments,
                  "it is not flagged, but lacks segment " + describe_segments(unread));
    }
    for (const auto& [member, found] : is_found) {
      if (!found && reading.logical != nullptr && answer_.intent.asks_remotes) {
        return note(Finding::Stage::segments,
                    fmt::format("it is not flagged, but no cluster has its member {}", member));
      }
    }
    const Result<std::vector<Cuts>, Finding> ways =
        cuts_by_rule(answer_.history, reading, covers, chosen);
    if (!ways) {
      return note(Finding::Stage::boundary, ways.error().summary);
    }
    return std::ranges::any_of(
        *ways, [&](const Cuts& cuts) { return try_ingredients(reading, ingredients, cuts); });
  }

  [[nodiscard]] std::vector<const Segment*> possible_copies(const Ingredient& ingredient) const {
    std::vector<const Segment*> contents;
    const auto& copies = ingredient.source->history->copies(ingredient.segment);
    for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
      const std::string& only = copy->facts().only;
      const bool is_elsewhere =
          !only.empty() && (ingredient.reply == nullptr || only != ingredient.reply->server);
      // A server that cannot fetch a refreshed segment serves the old one, and nobody can tell.
      if (copy->superseded <= last_calm_) {
        break;  // It is gone, and so is each older one.
      }
      if (copy->since <= window_.until && !is_elsewhere && copy->content() != nullptr) {
        contents.push_back(copy->content());
      }
    }
    return contents;
  }

  /// A server settles primary keys among all the segments that it holds, asked for or not.
  [[nodiscard]] bool may_hide_unknown_rows(const Source& source) const {
    const TableConfig* config = source.history->config();
    return config != nullptr && (config->is_upsert || config->is_dedup) &&
           (answer_.is_flagged || source.history->may_have_unread_segments(window_.until));
  }

  /// Whether its reply has the rows of the segments asked for, and no others. A server adds new
  /// segments of an upsert table unasked.
  [[nodiscard]] static bool is_known_whole(const Ingredient& ingredient) {
    const Exchange& reply = *ingredient.reply;
    const TableConfig* config = ingredient.source->history->config();
    return reply.is_whole() && (config == nullptr || !config->is_upsert ||
                                std::cmp_equal(reply.tally.segments, reply.segments.size()));
  }

  bool try_ingredients(const Reading& reading, const std::vector<Ingredient>& ingredients,
                       const Cuts& cuts) {
    search_.verdict.depth = std::max(search_.verdict.depth, Verdict::Depth::wire);
    for (const Source& source : reading.sources) {
      if (may_hide_unknown_rows(source) &&
          std::ranges::count(ingredients, &source, &Ingredient::source) > 0) {
        return accept_(nullptr);
      }
    }
    std::vector<std::vector<const Segment*>> copies;
    copies.reserve(ingredients.size());
    for (const Ingredient& ingredient : ingredients) {
      copies.push_back(possible_copies(ingredient));
      const Exchange* reply = ingredient.reply;
      if (copies.back().empty() || (reply != nullptr && !is_known_whole(ingredient))) {
        return accept_(nullptr);  // Which rows went in is unknown.
      }
    }
    return choose_one_of_each(
        copies, search_.effort, [&](std::span<const Segment* const* const> picked) {
          ModelTable table{.name = answer_.intent.table,
                           .null_handling = answer_.intent.null_handling,
                           .unifies_defaults = reading.logical != nullptr};
          table.parts.reserve(picked.size());
          for (std::size_t index = 0; index < picked.size(); ++index) {
            const auto& [source, segment, reply] = ingredients[index];
            table.parts.push_back({*picked[index], source->cluster,
                                   reply != nullptr ? reply->server : std::string_view(), segment,
                                   table_type_of(source->table) == TableType::offline});
            table.parts.back().bound = cuts[source - reading.sources.data()];
          }
          settle_primary_keys(reading, ingredients, table);
          return try_documents(ingredients, table) && try_rows(reading, table);
        });
  }

  void settle_primary_keys(const Reading& reading, const std::vector<Ingredient>& ingredients,
                           ModelTable& table) const {
    const bool skips_upsert = std::ranges::any_of(answer_.exchanges, &Exchange::skips_upsert);
    for (const Source& source : reading.sources) {
      const TableConfig* config = source.history->config();
      std::map<std::string_view, std::vector<ModelTable::Part*>> parts;  // By replica.
      for (std::size_t index = 0; config != nullptr && index < ingredients.size(); ++index) {
        ModelTable::Part& part = table.parts[index];
        if (ingredients[index].source == &source &&
            config->hides_rows(part.content->schema, skips_upsert)) {
          part.pushed_ms = source.history->pushed_ms(part.segment);
          parts[source.counts_replicas ? part.server : ""].push_back(&part);
        }
      }
      for (auto& [server, together] : parts) {
        hide_superseded_rows(together, *config);
      }
    }
  }

  bool try_documents(const std::vector<Ingredient>& ingredients, const ModelTable& table) {
    // The segments of one reply lie side by side.
    std::int64_t documents = 0;
    for (std::size_t index = 0; index < ingredients.size(); ++index) {
      const Exchange* reply = ingredients[index].reply;
      documents += static_cast<std::int64_t>(table.parts[index].content->rows.row_count());
      if (const TableConfig* config = ingredients[index].source->history->config();
          config != nullptr && !config->is_upsert) {
        documents -=
            std::count(table.parts[index].hidden.begin(), table.parts[index].hidden.end(), true);
      }
      if (index + 1 < ingredients.size() && ingredients[index + 1].reply == reply) {
        continue;
      }
      if (reply != nullptr && documents != reply->tally.total_docs) {
        return note(
            Finding::Stage::documents,
            fmt::format("{} counts {} documents in [{}], but {} were loaded", reply->server,
                        reply->tally.total_docs, fmt::join(reply->segments, ", "), documents));
      }
      documents = 0;
    }
    return true;
  }

  bool try_rows(const Reading& reading, ModelTable& table) {
    const std::vector<const Schema*> schemas =
        find_schemas(answer_.history, answer_.facts, reading, window_);
    if (answer_.model.empty() || answer_.intent.drops_rows || schemas.empty() ||
        answer_.response.statistics.groups_limit_reached) {
      return accept_(nullptr);
    }
    return std::ranges::any_of(schemas, [&](const Schema* schema) {
      if (table.schema != nullptr && table.schema->fields == schema->fields) {
        return false;
      }
      table.schema = schema;
      return accept_(&table);
    });
  }

  const AnswerCase& answer_;
  Search& search_;
  const std::function<bool(const ModelTable*)>& accept_;
  Window window_;
  std::vector<Reading> readings_;
  Instant last_calm_ = answer_.conditions.last_calm(answer_.began, recovery_time);
};

}  // namespace

bool explain_table(const AnswerCase& answer, const Choice& chosen, Search& search,
                   const std::function<bool(const ModelTable*)>& accept) {
  if (const std::optional<ShardCall> call = ShardCall::from_name(answer.intent.table)) {
    return explain_shards(answer, *call, chosen, search, accept);
  }
  return TableSearch(answer, search, accept).try_replies(chosen);
}

}  // namespace cuvee::sim::check
