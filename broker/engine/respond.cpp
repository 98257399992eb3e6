#include "broker/engine/stages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <tuple>

namespace cuvee {
namespace {

/// Pinot's order: what servers said comes first.
void put_in_order(std::vector<QueryError>& errors) {
  static constexpr std::array later = {
      ErrorCode::merge_response,          ErrorCode::request_send,
      ErrorCode::server_not_responding,   ErrorCode::table_does_not_exist,
      ErrorCode::broker_resource_missing, ErrorCode::table_is_disabled,
      ErrorCode::segment_unavailable};
  const auto key = [](const QueryError& error) {
    const auto* found = std::ranges::find(later, error.code);
    return std::tuple(found == later.end() ? -1 : found - later.begin(), error.code,
                      std::string_view(error.message));
  };
  std::ranges::sort(errors, {}, key);
}

/// Each distinct error of the failed requests, and one 427 for all servers that sent nothing.
std::vector<QueryError> describe_requests(std::span<const Loss> losses) {
  std::vector<QueryError> errors;
  std::set<std::tuple<std::string_view, std::string_view, std::string_view>> mute;
  for (const Loss& loss : losses) {
    if (loss.is_of_request() && loss.kind != Loss::Kind::server_error) {
      mute.emplace(loss.server_label, loss.cluster, loss.server);
    }
    for (const QueryError& error : loss.errors) {
      if (std::ranges::count(errors, error) == 0) {
        errors.push_back(error);
      }
    }
  }
  if (!mute.empty()) {
    std::vector<std::string_view> labels(mute.size());
    std::ranges::transform(mute, labels.begin(), [](const auto& key) { return std::get<0>(key); });
    errors.push_back(
        {ErrorCode::server_not_responding,
         fmt::format("{} servers [{}] not responded", labels.size(), fmt::join(labels, ", "))});
  }
  return errors;
}

/// The one error by which the multi-stage dialect reports all failed requests, of which `first` is
/// the first.
QueryError describe_failed_stage(const Loss& first, std::span<const Loss> losses) {
  std::set<ErrorCode> codes;
  std::multiset<std::string> causes;
  for (QueryError& error : describe_requests(losses)) {
    if (error.code == ErrorCode::query_cancellation) {
      return error;
    }
    codes.insert(error.code);
    causes.insert(std::move(error.message));
  }
  const auto silent = std::ranges::find(losses, Loss::Kind::server_silent, &Loss::kind);
  const bool timed_out = silent != losses.end() || codes.contains(ErrorCode::execution_timeout) ||
                         codes.contains(ErrorCode::scheduling_timeout);
  const Loss& named = silent != losses.end() ? *silent : first;
  return named_error(
      timed_out ? ErrorCode::execution_timeout : ErrorCode::query_execution,
      fmt::format("Error dispatching query to server: {}, for table {} of cluster '{}': {}",
                  named.server, named.table, named.cluster, fmt::join(causes, "; ")));
}

/// Whether the loss leaves the query without rows, whatever else has come.
bool is_fatal(Dialect dialect, const Loss& loss) {
  if (loss.tolerance != Loss::Tolerance::by_dialect) {
    return loss.tolerance == Loss::Tolerance::fatal;
  }
  return dialect == Dialect::multi_stage && loss.is_of_request();
}

bool has_fatal(Dialect dialect, std::span<const Loss> losses) {
  return std::ranges::any_of(losses, [=](const Loss& loss) { return is_fatal(dialect, loss); });
}

}  // namespace

bool has_rows(Dialect dialect, std::span<const Loss> losses, bool has_input) {
  // With no input, an empty result would pass for an answer about the tables that were lost.
  return !has_fatal(dialect, losses) &&
         (has_input || std::ranges::all_of(losses, &Loss::is_of_cluster));
}

std::vector<QueryError> exceptions_of(Dialect dialect, const QueryStatus& failure,
                                      std::span<const Loss> losses,
                                      const QueryStatistics& statistics, const Habits& habits) {
  const bool is_multi_stage = dialect == Dialect::multi_stage;
  QueryStatus first = failure;
  std::vector<QueryError> errors;
  if (const auto request = std::ranges::find_if(losses, &Loss::is_of_request);
      !is_multi_stage || request == losses.end()) {
    errors = describe_requests(losses);
  } else if (has_fatal(dialect, losses)) {
    first = describe_failed_stage(*request, losses);
  } else {
    errors = {describe_failed_stage(*request, losses)};
  }
  std::map<std::string_view, QueryError> clusters;
  for (const Loss& loss : losses) {
    if (loss.is_of_cluster()) {
      clusters.emplace(loss.cluster, describe(loss));
    } else if (!loss.is_of_request()) {
      errors.push_back(describe(loss));
    }
  }
  put_in_order(errors);
  if (is_multi_stage) {
    // Several leaves may have each met the same loss.
    errors.erase(std::unique(errors.begin(), errors.end()), errors.end());
    for (QueryError& error : errors) {
      if (error.code == ErrorCode::segment_unavailable) {
        error.code = ErrorCode::server_segment_missing;
      }
    }
  }
  if (!first) {
    errors.insert(errors.begin(), first.error());
  } else if (statistics.groups_limit_reached && !habits.omits_group_limit_error) {
    errors.push_back(named_error(ErrorCode::resource_limit_exceeded,
                                 "A server reached numGroupsLimit, so groups may be missing and "
                                 "totals short. Raise that option, or narrow the query"));
  }
  if (!habits.omits_510_without_servers || statistics.servers_queried > 0) {
    for (auto& [name, error] : clusters) {
      errors.push_back(std::move(error));
    }
  }
  return errors;
}

}  // namespace cuvee
