#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "sim/check/search/boundary.h"
#include "sim/check/search/search.h"

namespace cuvee::sim::check {
namespace {

std::string describe_segments(std::span<const InputSegment> inputs) {
  std::vector<std::string> names;
  for (const auto& [source, segment, reply] : inputs) {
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
        resolutions_(resolve_table(answer.history, answer.facts, answer.intent, window_)) {}

  bool try_replies(const Choice& chosen) {
    if (resolutions_.empty()) {
      return note(Finding::Phase::table,
                  fmt::format("there is no table {}", answer_.intent.full_table()));
    }
    return std::ranges::any_of(resolutions_, [&](const Resolution& resolution) {
      return try_resolution(resolution, chosen);
    });
  }

 private:
  bool note(Finding finding) { return search_.note(std::move(finding)); }

  bool note(Finding::Phase phase, std::string summary) {
    return note({phase, answer_.invariant(), std::move(summary), {}});
  }

  bool try_resolution(const Resolution& resolution, const Choice& chosen) {
    for (const Exchange* reply : chosen) {
      if (!resolution.includes(reply->cluster, reply->table)) {
        return note(Finding::Phase::table,
                    fmt::format("it reads {}/{}, which is no longer part of {}", reply->cluster,
                                reply->table, answer_.intent.full_table()));
      }
    }
    const Result<Cuts, Finding> cuts = cuts_on_wire(resolution, chosen);
    if (!cuts) {
      return note(cuts.error());
    }
    std::vector<InputSegment> inputs;
    std::vector<std::vector<Coverage>> coverages;
    for (const SourceTable& source : resolution.sources) {
      const Result<SegmentNames, Finding> read = gather_segments(source, chosen, inputs);
      if (!read) {
        return note(read.error());
      }
      if (answer_.is_flagged) {
        if (std::optional<Finding> finding = check_side_by_side(source, *read, window_.until)) {
          return note(*std::move(finding));
        }
        continue;
      }
      auto found = find_coverages(answer_, source, *read);
      if (!found) {
        return note(found.error());
      }
      coverages.push_back(*std::move(found));
    }
    if (answer_.is_flagged) {
      return try_inputs(resolution, inputs, *cuts);
    }
    return choose_one_of_each(coverages, search_.budget,
                              [&](std::span<const Coverage* const> picked) {
                                return try_coverages(resolution, picked, inputs, chosen);
                              });
  }

  bool try_coverages(const Resolution& resolution, std::span<const Coverage* const> coverages,
                     std::vector<InputSegment> inputs, const Choice& chosen) {
    const std::size_t read_count = inputs.size();
    std::map<std::string_view, bool> is_found;
    for (std::size_t index = 0; index < coverages.size(); ++index) {
      const SourceTable& source = resolution.sources[index];
      is_found[source.table] |= coverages[index]->exists;
      for (const std::string_view segment : coverages[index]->unread) {
        inputs.push_back({&source, segment});
      }
    }
    const auto unread = std::span(inputs).subspan(read_count);
    const bool knew_the_answer = answer_.exchanges.empty() && answer_.intent.may_need_no_server;
    if (!knew_the_answer &&
        std::ssize(unread) > answer_.response.statistics.segments_pruned_by_broker) {
      return note(Finding::Phase::segments,
                  "it is not flagged, but lacks segment " + describe_segments(unread));
    }
    for (const auto& [member, found] : is_found) {
      if (!found && resolution.logical != nullptr && answer_.intent.asks_remotes) {
        return note(Finding::Phase::segments,
                    fmt::format("it is not flagged, but no cluster has its member {}", member));
      }
    }
    const Result<std::vector<Cuts>, Finding> ways =
        cuts_by_rule(answer_.history, resolution, coverages, chosen);
    if (!ways) {
      return note(Finding::Phase::boundary, ways.error().summary);
    }
    return std::ranges::any_of(
        *ways, [&](const Cuts& cuts) { return try_inputs(resolution, inputs, cuts); });
  }

  [[nodiscard]] std::vector<const Segment*> possible_copies(const InputSegment& input) const {
    std::vector<const Segment*> contents;
    const auto& copies = input.source->history->copies(input.segment);
    for (auto copy = copies.rbegin(); copy != copies.rend(); ++copy) {
      const std::string& only = copy->facts().only;
      const bool is_elsewhere =
          !only.empty() && (input.reply == nullptr || only != input.reply->server);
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
  [[nodiscard]] bool may_hide_unknown_rows(const SourceTable& source) const {
    const TableConfig* config = source.history->config();
    return config != nullptr && (config->is_upsert || config->is_dedup) &&
           (answer_.is_flagged || source.history->may_have_unread_segments(window_.until));
  }

  /// Whether its reply has the rows of the segments asked for, and no others. A server adds new
  /// segments of an upsert table unasked.
  [[nodiscard]] static bool is_known_whole(const InputSegment& input) {
    const Exchange& reply = *input.reply;
    const TableConfig* config = input.source->history->config();
    return reply.is_whole() && (config == nullptr || !config->is_upsert ||
                                std::cmp_equal(reply.stats.segments, reply.segments.size()));
  }

  bool try_inputs(const Resolution& resolution, const std::vector<InputSegment>& inputs,
                  const Cuts& cuts) {
    search_.verdict.depth = std::max(search_.verdict.depth, Verdict::Depth::wire);
    for (const SourceTable& source : resolution.sources) {
      if (may_hide_unknown_rows(source) &&
          std::ranges::count(inputs, &source, &InputSegment::source) > 0) {
        return accept_(nullptr);
      }
    }
    std::vector<std::vector<const Segment*>> copies;
    copies.reserve(inputs.size());
    for (const InputSegment& input : inputs) {
      copies.push_back(possible_copies(input));
      const Exchange* reply = input.reply;
      if (copies.back().empty() || (reply != nullptr && !is_known_whole(input))) {
        return accept_(nullptr);  // Which rows went in is unknown.
      }
    }
    return choose_one_of_each(
        copies, search_.budget, [&](std::span<const Segment* const* const> picked) {
          ModelTable table{.name = answer_.intent.table,
                           .null_handling = answer_.intent.null_handling,
                           .unifies_defaults = resolution.logical != nullptr};
          table.parts.reserve(picked.size());
          for (std::size_t index = 0; index < picked.size(); ++index) {
            const auto& [source, segment, reply] = inputs[index];
            table.parts.push_back({*picked[index], source->cluster,
                                   reply != nullptr ? reply->server : std::string_view(), segment,
                                   table_type_of(source->table) == TableType::offline});
            table.parts.back().bound = cuts[source - resolution.sources.data()];
          }
          settle_primary_keys(resolution, inputs, table);
          return try_documents(inputs, table) && try_rows(resolution, table);
        });
  }

  void settle_primary_keys(const Resolution& resolution, const std::vector<InputSegment>& inputs,
                           ModelTable& table) const {
    const bool skips_upsert = std::ranges::any_of(answer_.exchanges, &Exchange::skips_upsert);
    for (const SourceTable& source : resolution.sources) {
      const TableConfig* config = source.history->config();
      std::map<std::string_view, std::vector<ModelTable::Part*>> parts;  // By replica.
      for (std::size_t index = 0; config != nullptr && index < inputs.size(); ++index) {
        ModelTable::Part& part = table.parts[index];
        if (inputs[index].source == &source &&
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

  bool try_documents(const std::vector<InputSegment>& inputs, const ModelTable& table) {
    // The segments of one reply lie side by side.
    std::int64_t documents = 0;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const Exchange* reply = inputs[index].reply;
      documents += static_cast<std::int64_t>(table.parts[index].content->rows.row_count());
      if (const TableConfig* config = inputs[index].source->history->config();
          config != nullptr && !config->is_upsert) {
        documents -=
            std::count(table.parts[index].hidden.begin(), table.parts[index].hidden.end(), true);
      }
      if (index + 1 < inputs.size() && inputs[index + 1].reply == reply) {
        continue;
      }
      if (reply != nullptr && documents != reply->stats.total_docs) {
        return note(
            Finding::Phase::documents,
            fmt::format("{} counts {} documents in [{}], but {} were loaded", reply->server,
                        reply->stats.total_docs, fmt::join(reply->segments, ", "), documents));
      }
      documents = 0;
    }
    return true;
  }

  bool try_rows(const Resolution& resolution, ModelTable& table) {
    const std::vector<const Schema*> schemas =
        find_schemas(answer_.history, answer_.facts, resolution, window_);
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
  TimeWindow window_;
  std::vector<Resolution> resolutions_;
  Instant last_calm_ = answer_.faults.last_calm(answer_.began, recovery_time);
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
