#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "sim/check/search/boundary.h"
#include "sim/check/search/primary_keys.h"
#include "sim/check/search/pruning.h"
#include "sim/check/search/search.h"

namespace cuvee::sim::check {
namespace {

/// Each try_ function says whether it found an explanation, and notes what stood in its way.
class TableSearch {
 public:
  TableSearch(const AnswerCase& answer, const Reading& reading, Search& search,
              const AcceptTable& accept)
      : answer_(answer), reading_(reading), search_(search), accept_(accept) {}

  bool try_resolutions() {
    const std::vector<Resolution> resolutions =
        resolve_table(answer_.history, answer_.facts, intent_, window_);
    if (resolutions.empty()) {
      return note(Finding::Phase::table, fmt::format("there is no table {}", intent_.full_table()));
    }
    return std::ranges::any_of(resolutions, std::bind_front(&TableSearch::try_resolution, this));
  }

 private:
  bool note(Finding finding) { return search_.note(std::move(finding)); }

  bool note(Finding::Phase phase, std::string summary) {
    return note({phase, answer_.invariant(), std::move(summary), {}});
  }

  bool try_resolution(const Resolution& resolution) {
    for (const Exchange* reply : reading_.merged) {
      if (!resolution.includes(reply->cluster, reply->table)) {
        return note(Finding::Phase::table,
                    fmt::format("it reads {}/{}, which is no longer part of {}", reply->cluster,
                                reply->table, intent_.full_table()));
      }
    }
    const Result<Cuts, Finding> cuts = cuts_on_wire(resolution, reading_.merged);
    if (!cuts) {
      return note(cuts.error());
    }
    std::vector<InputSegment> inputs;
    std::vector<std::vector<Coverage>> coverages;
    for (const SourceTable& source : resolution.sources) {
      const Result<SegmentNames, Finding> read = gather_segments(source, reading_.merged, inputs);
      if (!read) {
        return note(read.error());
      }
      if (answer_.is_flagged) {
        if (std::optional<Finding> finding = check_side_by_side(source, *read, window_.until)) {
          return note(*std::move(finding));
        }
        continue;
      }
      auto found = find_whole_coverages(source, *read, resolution.is_hybrid);
      if (!found) {
        return note(found.error());
      }
      coverages.push_back(*std::move(found));
    }
    if (answer_.is_flagged) {
      return try_inputs(resolution, inputs, *cuts);
    }
    std::vector<Cuts> tried;
    return choose_one_of_each(coverages, search_.budget,
                              [&](std::span<const Coverage* const> picked) {
                                return try_coverages(resolution, picked, inputs, tried);
                              });
  }

  /// The due segments of a coverage that the reading has neither read nor pruned.
  [[nodiscard]] std::vector<std::string_view> lacking(const SourceTable& source,
                                                      const Coverage& coverage) const {
    std::vector<std::string_view> names;
    for (const std::string_view segment : coverage.unread) {
      // The unread segments are sorted, and one is listed for each replica if those count.
      if (!reading_.may_read_nothing &&
          std::ranges::equal_range(coverage.unread, segment).size() >
              reading_.times_pruned(source.cluster, source.table, segment)) {
        names.push_back(segment);
      }
    }
    return names;
  }

  /// The states of the table in which the reading lacks no segment. They differ only in segments
  /// that cannot matter, so one stands for all unless they can move a time boundary.
  [[nodiscard]] Result<std::vector<Coverage>, Finding> find_whole_coverages(
      const SourceTable& source, const SegmentNames& read, bool is_hybrid) const {
    CUVEE_ASSIGN(std::vector<Coverage> coverages, find_coverages(answer_, source, read));
    const std::vector<std::string_view> lacked = lacking(source, coverages.front());
    std::erase_if(coverages,
                  [&](const Coverage& coverage) { return !lacking(source, coverage).empty(); });
    if (coverages.empty()) {
      return Finding{Finding::Phase::segments, Invariant::complete_or_flagged,
                     fmt::format("it is not flagged, but lacks segment {} of {}/{}",
                                 fmt::join(lacked, ", "), source.cluster, source.table)};
    }
    if (is_hybrid) {
      return coverages;
    }
    return std::vector{std::ranges::max(coverages, {}, [](const Coverage& coverage) {
      return std::pair(coverage.exists, coverage.unread.size());
    })};
  }

  /// Coverages that give the same cuts give the same rows, so `tried` keeps those that have failed.
  bool try_coverages(const Resolution& resolution, std::span<const Coverage* const> coverages,
                     std::vector<InputSegment> inputs, std::vector<Cuts>& tried) {
    std::map<std::string_view, bool> is_found;
    for (std::size_t index = 0; index < coverages.size(); ++index) {
      const SourceTable& source = resolution.sources[index];
      is_found[source.table] |= coverages[index]->exists;
      for (const std::string_view segment : coverages[index]->unread) {
        inputs.push_back({&source, segment});
      }
    }
    for (const auto& [member, found] : is_found) {
      if (!found && resolution.logical != nullptr && intent_.asks_remotes) {
        return note(Finding::Phase::segments,
                    fmt::format("it is not flagged, but no cluster has its member {}", member));
      }
    }
    const Result<std::vector<Cuts>, Finding> ways =
        cuts_by_rule(answer_.history, resolution, coverages, reading_.merged);
    if (!ways) {
      return note(Finding::Phase::boundary, ways.error().summary);
    }
    return std::ranges::any_of(*ways, [&](const Cuts& cuts) {
      return std::ranges::count(tried, cuts) == 0 &&
             try_inputs(resolution, inputs, tried.emplace_back(cuts));
    });
  }

  bool try_inputs(const Resolution& resolution, const std::vector<InputSegment>& inputs,
                  const Cuts& cuts) {
    return choose_one_of_each(list_unasked_segments(answer_, inputs), search_.budget,
                              [&](std::span<const std::vector<InputSegment>* const> picked) {
                                std::vector<InputSegment> all = inputs;
                                for (const std::vector<InputSegment>* more : picked) {
                                  all.insert(all.end(), more->begin(), more->end());
                                }
                                return try_copies(resolution, all, cuts);
                              });
  }

  /// The rows that a server has read or held, or null if the checker was never told of them.
  [[nodiscard]] Result<const Segment*, Finding> copy_on_server(const InputSegment& input) const {
    const Segment* outdated = nullptr;
    for (const StoredCopy& copy : input.source->history->copies(input.segment)) {
      if (copy.crc() != input.copy->crc) {
        continue;
      }
      // A server that cannot fetch a refreshed segment serves the old one, and nobody can tell.
      const std::string& only = copy.facts().only;
      if (copy.superseded > last_calm_ && (only.empty() || only == input.reply->server)) {
        return copy.content();
      }
      outdated = copy.content();
    }
    if (outdated == nullptr || input.only_hides) {
      return outdated;
    }
    return Finding{Finding::Phase::documents, answer_.invariant(),
                   fmt::format("{} reads a copy of segment {} that it should not have",
                               input.reply->server, input.segment)};
  }

  /// The rows of a segment that no server was asked for, which the model must find not to matter.
  [[nodiscard]] const Segment* copy_unread(const InputSegment& input) const {
    const SourceTable& source = *input.source;
    const std::vector<const Segment*> versions =
        versions_known(answer_, *source.history, input.segment);
    if (versions.size() > 1) {
      for (const Segment* content : versions) {
        if (reading_.rules_out(source.cluster, source.table, input.segment, *content)) {
          return content;
        }
      }
    }
    return versions.empty() ? nullptr : versions.front();
  }

  bool try_copies(const Resolution& resolution, std::span<const InputSegment> all,
                  const Cuts& cuts) {
    ModelTable table{.name = intent_.table,
                     .null_handling = intent_.null_handling,
                     .unifies_defaults = resolution.logical != nullptr};
    std::vector<InputSegment> inputs;  // One for each part.
    for (const InputSegment& input : all) {
      const auto& [source, segment, reply, copy, only_hides] = input;
      const Result<const Segment*, Finding> content =
          reply != nullptr ? copy_on_server(input) : copy_unread(input);
      if (!content) {
        return note(content.error());
      }
      if (*content == nullptr && reply != nullptr) {
        return accept_(nullptr);
      }
      if (*content != nullptr) {
        inputs.push_back(input);
        table.parts.push_back({.content = *content,
                               .cluster = source->cluster,
                               .server = reply != nullptr ? reply->server : std::string_view(),
                               .segment = segment,
                               .is_offline = table_type_of(source->table) == TableType::offline,
                               .bound = cuts[source - resolution.sources.data()],
                               .table = source->table});
      }
    }
    settle_primary_keys(answer_, inputs, table.parts);
    if (!try_documents(inputs, table)) {
      return false;
    }
    for (std::size_t index = inputs.size(); index-- > 0;) {
      if (inputs[index].only_hides) {
        table.parts.erase(table.parts.begin() + static_cast<std::ptrdiff_t>(index));
      }
    }
    return try_schemas(resolution, table);
  }

  /// Holds each reply to the documents that were loaded, unless the answer leaves some of them out.
  bool try_documents(std::span<const InputSegment> inputs, const ModelTable& table) {
    struct Tally {
      std::size_t segments = 0;
      std::int64_t documents = 0;
    };
    std::map<const Exchange*, Tally> tallies;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      if (inputs[index].only_hides) {
        continue;
      }
      const ModelTable::Part& part = table.parts[index];
      const TableConfig* config = inputs[index].source->history->config();
      // A dedup table never stores the rows that it hides.
      const bool stores_all = config == nullptr || config->is_upsert;
      Tally& tally = tallies[inputs[index].reply];
      ++tally.segments;
      tally.documents += static_cast<std::int64_t>(part.content->rows.row_count()) -
                         (stores_all ? 0 : std::ranges::count(part.hidden, true));
    }
    for (const Exchange* reply : reading_.merged) {
      const auto [segments, documents] = tallies[reply];
      if (segments == reply->scan.read.size() && documents != reply->stats.total_docs) {
        return note(
            Finding::Phase::documents,
            fmt::format("{} counts {} documents in [{}], but {} were loaded", reply->server,
                        reply->stats.total_docs, fmt::join(reply->segments, ", "), documents));
      }
    }
    return true;
  }

  bool try_schemas(const Resolution& resolution, ModelTable& table) {
    const std::vector<const Schema*> schemas =
        find_schemas(answer_.history, answer_.facts, resolution, window_);
    if (schemas.empty()) {
      return accept_(&table);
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
  const Reading& reading_;
  Search& search_;
  const AcceptTable& accept_;
  const Intent& intent_ = reading_.intent;
  TimeWindow window_ = answer_.table_window();
  Instant last_calm_ = answer_.faults.last_calm(answer_.began, recovery_time);
};

}  // namespace

bool explain_table(const AnswerCase& answer, const Reading& reading, Search& search,
                   const AcceptTable& accept) {
  if (const std::optional<ShardCall> call = ShardCall::from_name(reading.intent.table)) {
    return explain_shards(answer, *call, reading, search, accept);
  }
  return TableSearch(answer, reading, search, accept).try_resolutions();
}

}  // namespace cuvee::sim::check
